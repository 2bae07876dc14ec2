"""From a tokenizer to the panels of its special tokens and of its format for a pair of texts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tokviz._wording import listing, plural
from tokviz.models.chat.formats import ChatFormat
from tokviz.models.requests.request import Request
from tokviz.render.cells import COLOURS
from tokviz.render.markup import line_html, marked_piece
from tokviz.render.panel import Panel
from tokviz.render.tables import Cell, Markup, table_html
from tokviz.tokenizers.engine import Engine, ModelInput, splitting_errors

_LISTED_SPECIALS = 300
_PAIRED_CHARS = 100_000
_DRAWN_POSITIONS = 512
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


def specials_panel(
    engine: Engine, chat: ChatFormat | None = None, ids: Sequence[int] = ()
) -> Panel:
    """`ids` are the prompt's, if there is one."""
    specials, used = special_tokens(engine, chat.settings.tokens if chat else {}), Counter(ids)
    if not engine.has_ids:
        return Panel("its special tokens are not published", "The prompt shows stand-ins for them.")
    if not specials:
        return Panel("no special tokens", "")
    basis = "Each is one token, which no ordinary text is cut into."
    if chat and chat.is_private:
        basis = "Those that frame a chat are not published, so the prompt shows stand-ins."
    headings = {
        "Token": "A numbered family has one row",
        "Id": "Or its first and last",
        "Role": "From the model’s settings, or else the token’s name",
        "Uses": "In this prompt",
    }
    table = table_html(headings, [_row(each, used) for each in specials[:_LISTED_SPECIALS]])
    html = f'<div class="tv-specials" tabindex="0">{table}</div>'
    if rest := sum(len(special.ids) for special in specials[_LISTED_SPECIALS:]):
        html += f"<p>And {rest:,} more.</p>"
    return Panel(plural(len(engine.specials), "special token"), basis, html=html)


def _row(special: Special, used: Counter[int]) -> list[Cell]:
    ids, uses = special.ids, sum(used[each] for each in special.ids)
    token = f'<samp class="tv-t tv-special">{line_html(special.texts[0], limit=40)}</samp>'
    id_range = str(ids[0])
    if len(ids) > 1:
        token += f" <small>and {len(ids) - 1:,} more</small>"
        id_range += f"<br>to {ids[-1]}"
    return [Markup(token), Markup(id_range), special.role, f"{uses:,}" if uses else ""]


def pair_panel(engine: Engine, request: Request) -> Panel:
    """A tokenizer with no chat format shows the last two messages as a padded batch, if it can."""
    said = {n: " ".join(m.parts) for n, m in enumerate(request.messages, start=1) if m.parts}
    numbers, texts = [*said][-2:], [*said.values()][-2:]
    batch: Sequence[ModelInput] = []
    if texts and sum(map(len, texts)) <= _PAIRED_CHARS:
        with splitting_errors(engine):
            batch = engine.encode_inputs([texts, texts[-1:]][: len(texts)])
    if not batch:
        return Panel(
            "no chat template",
            "It comes with no format for messages, so there is no one right count. Count plain "
            "text on Explore, or choose a template to see what another format becomes here.",
        )
    titles = [f"Messages {numbers[0]} and {numbers[-1]} as a pair", f"Message {numbers[-1]} alone"]
    inputs = zip(titles[-len(batch) :], batch, strict=True)
    return Panel(
        "no chat template, but a format for a pair of texts",
        "In a batch, the shorter input is padded. A 0 in the attention mask hides the padding.",
        html="".join(_input_html(engine, title, each) for title, each in inputs),
        caveats=[f"Not counted: {listing(request.uncounted)}."] if request.uncounted else [],
    )


def _input_html(engine: Engine, title: str, encoded: ModelInput) -> str:
    specials = set(engine.specials.values())

    def position(index: int, token: int, segment: int, attended: int) -> str:
        look = "tv-inserted" if not attended else "tv-special" if token in specials else ""
        piece = marked_piece(engine.piece(token) or "", () if look else engine.piece_markers)
        chip = f'<span class="tv-t tv-c{index % COLOURS} {look}">{piece}</span>'
        cells = f"{chip}<span>{token}</span><span>{segment}</span><b>{attended}</b>"
        return f'<div data-attended="{attended}">{cells}</div>'

    key = "".join(f"<small>{name}</small>" for name in ("token", "id", "segment", "attention"))
    positions = "".join(map(position, range(_DRAWN_POSITIONS), *encoded))
    size = plural(sum(encoded.attention), "token")
    if padding := encoded.attention.count(0):
        size += f", and {padding:,} of padding"
    if len(encoded.ids) > _DRAWN_POSITIONS:
        size += f". The first {_DRAWN_POSITIONS} are drawn"
    table = f'<div class="tv-batch"><div>{key}</div>{positions}</div>'
    return f"<p><strong>{title}:</strong> {size}</p>{table}"
