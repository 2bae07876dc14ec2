"""What kind of token each row of an embedding matrix is, from the vocabulary alone."""

import re
from typing import Literal, get_args

import numpy as np

from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.spans import Integers, Mask

Category = Literal["ordinary", "byte", "partial", "unreachable", "special", "padding"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
ORDINARY, BYTE, PARTIAL, UNREACHABLE, SPECIAL, PADDING = range(len(CATEGORIES))

_SPARE_SLOT = re.compile(
    r"[<\[]\|?(unused|reserved[_a-z]*|special|control|pad|extra|dummy)_?\d+\|?[>\]]|madeupword\d+",
    re.IGNORECASE,
)
_BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>")
# This byte and all higher ones never occur in UTF-8.
_FIRST_IMPOSSIBLE_BYTE = 0xF5
# A piece that continues a word needs something in front that it does not merge with.
_LEADS = ("«", "\n", "ж", "0", "q")
_BATCH = 20_000


def classify(engine: Engine, rows: int) -> tuple[Integers, dict[str, list[int]]]:
    """Each row's category, and the rows that no training text can have held, by their kind."""
    kinds = np.zeros(rows, np.uint8)
    unused: dict[str, list[int]] = {"bytes": [], "slots": [], "padding": []}
    is_byte_level, specials = "byte-level" in engine.algorithm, set(engine.specials.values())
    texts: dict[int, str] = {}
    for row in range(rows):
        piece = engine.piece(row)
        if piece is None:
            kinds[row] = PADDING
            unused["padding"].append(row)
        elif (is_spare := _SPARE_SLOT.fullmatch(piece)) or row in specials:
            kinds[row] = SPECIAL
            if is_spare:
                unused["slots"].append(row)
        elif len(raw := engine.surface(row)) == 1 and (is_byte_level or _BYTE_PIECE.match(piece)):
            kinds[row] = BYTE
            if raw[0] >= _FIRST_IMPOSSIBLE_BYTE:
                unused["bytes"].append(row)
        else:
            try:
                texts[row] = raw.decode()
            except UnicodeDecodeError:
                kinds[row] = PARTIAL
    unreached = np.array(list(texts), int)
    for lead in ("", *(_LEADS if _marks_words(engine) else ())):
        led = [lead + texts[row] for row in unreached.tolist()]
        unreached = unreached[~_end_in(engine, led, unreached)]
    kinds[unreached] = UNREACHABLE
    return kinds, {kind: found for kind, found in unused.items() if found}


def _marks_words(engine: Engine) -> bool:
    """Whether a piece alone, at the start of a text, would be spelled as another."""
    ids, _ = engine.encode_many(["a"])
    is_plain = b"".join(map(engine.surface, ids.tolist())) == b"a"
    return not is_plain or "##" in engine.piece_markers or "</w>" in engine.piece_markers


def _end_in(engine: Engine, texts: list[str], wanted: Integers) -> Mask:
    found = [np.zeros(0, bool)]
    for first in range(0, len(texts), _BATCH):
        with splitting_errors(engine):
            ids, counts = engine.encode_many(texts[first : first + _BATCH])
        last = np.append(ids.astype(int), -1)[np.where(counts, np.cumsum(counts) - 1, -1)]
        found.append(last == wanted[first : first + _BATCH])
    return np.concatenate(found)
