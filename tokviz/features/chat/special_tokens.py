"""What a tokenizer's special tokens are for."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from tokviz.tokenizers.engine import Engine

_RESERVED = "Reserved, with no use yet"
_SETTINGS = {
    "bos_token": "Begins a text (BOS)",
    "eos_token": "Ends a text or a reply (EOS)",
    "pad_token": "Pads a batch",
    "unk_token": "Stands for unknown text",
}
# The first pattern that matches gives the role.
_ROLES = {
    r"reserved|unused|^<SPECIAL_\d|^\[control_\d": _RESERVED,
    r"^<s>$|begin_of_text|startoftext|<bos>": _SETTINGS["bos_token"],
    r"^</s>$|end_?of_?text|<eos>": "Ends a text (EOS)",
    r"pad\b|pad_id|padding": _SETTINGS["pad_token"],
    r"\bunk\b": _SETTINGS["unk_token"],
    r"\bCLS\b": "Opens the input; its vector stands for all of it",
    r"\bSEP\b": "Ends each text of a pair",
    r"\bmask\b|extra_id": "Marks a blank to fill in",
    r"start_header|header_start": "Opens a role’s name",
    r"end_header|header_end": "Closes a role’s name",
    r"\beom": "Ends a message, with more of the turn to come",
    r"\beot|im_end|end_of_turn|^<\|end\|>": "Ends a turn",
    r"im_start|start_of_turn|^<\|start\|>": "Opens a turn",
    r"^\[INST": "Opens the user’s turn",
    r"^\[/INST": "Closes the user’s turn, and asks for a reply",
    r"AVAILABLE_TOOLS": "Encloses the tool definitions",
    r"TOOL_RESULTS|tool_response": "Encloses a tool’s result",
    r"tool_call|python_|^<\|call\|>": "Marks a tool call",
    r"^<\|return\|>": "Ends the final reply",
    r"^<\|channel\|>": "Names the channel of a message",
    r"^<\|message\|>": "Opens a message’s text",
    r"^<\|constrain\|>": "Names the format of a tool call",
    r"endofprompt": "Ends a prompt",
    r"fim_|^\[(PREFIX|MIDDLE|SUFFIX)": "Fill in the middle",
    r"image|img|patch|tile_|vision": "Marks an image",
    r"think|reasoning": "Encloses reasoning",
    r"repo|file|issue_|jupyter|gh_stars|empty_output": "Structures code for training",
}


class Special(NamedTuple):
    ids: list[int]
    texts: list[str]
    role: str


def special_tokens(engine: Engine, named: Mapping[str, str]) -> list[Special]:
    """Numbered families share a row, and come last."""

    def role(text: str) -> str:
        if stated := [use for name, use in _SETTINGS.items() if named.get(name) == text]:
            return "; ".join(stated)
        matching = (use for p, use in _ROLES.items() if re.search(p, text, re.IGNORECASE))
        return next(matching, "Not stated")

    def family(text: str) -> str:
        return _RESERVED if role(text) == _RESERVED else re.sub(r"\d+", "0", text)

    real = sorted((family(text), i, text) for text, i in engine.specials.items() if i >= 0)
    groups = [list(members) for _, members in groupby(real, key=lambda each: each[0])]
    rows = [Special([m[1] for m in g], [m[2] for m in g], role(g[0][2])) for g in groups]
    return sorted(rows, key=lambda row: (len(row.ids) > 1, row.role == _RESERVED, row.ids))
