"""Finding entries of a vocabulary."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tokviz.errors import InputError, brief
from tokviz.features.vocabulary.index import KINDS, SCRIPTS, Index
from tokviz.features.vocabulary.patterns import matching
from tokviz.tokenizers.spans import Integers, Mask

Mode = Literal["text", "id", "pattern"]

_ID_OR_RANGE = re.compile(r"([0-9]{1,12})(?:\s*(?:-|–|to|\.\.)\s*([0-9]{1,12}))?")
_THOUSANDS = re.compile(r"(?<![0-9,])[0-9]{1,3},[0-9]{3}(?![0-9,])")


@dataclass(frozen=True)
class Query:
    text: str = ""
    mode: Mode = "text"
    script: str = ""
    kind: str = ""
    shortest: int = 0
    longest: int | None = None


def search(index: Index, query: Query) -> Integers:
    """Rows of the index: by id, but for a text's exact matches, which come first."""
    wanted = index.lengths >= query.shortest
    if query.longest is not None:
        if query.longest < query.shortest:
            raise InputError("The shortest length is above the longest. Swap them.")
        wanted &= index.lengths <= query.longest
    if query.script in SCRIPTS[1:]:
        wanted &= index.scripts == SCRIPTS.index(query.script)
    if query.kind in KINDS:
        wanted &= index.kinds == list(KINDS).index(query.kind)
    if not query.text:
        return np.flatnonzero(wanted)
    if query.mode == "id":
        return np.flatnonzero(wanted & _by_id(index, query.text))
    if query.mode == "pattern":
        return np.flatnonzero(wanted & np.frombuffer(matching(query.text, index.packed), bool))
    return _by_text(index, query.text, wanted)


def _by_id(index: Index, typed: str) -> Mask:
    def as_one_id(found: re.Match[str]) -> str:
        joined = found[0].replace(",", "")
        return joined if int(joined) <= index.ids[-1] else found[0]

    plain = _THOUSANDS.sub(as_one_id, typed)
    if _ID_OR_RANGE.sub("", plain).strip(" ,;[]"):
        raise InputError(f"“{brief(typed, 30)}” is not an id. Type 262, or 1 2 3, or 100-200.")
    found = np.zeros(len(index), bool)
    for first, last in _ID_OR_RANGE.findall(plain):
        low, high = sorted((int(first), int(last or first)))
        found |= (index.ids >= low) & (index.ids <= high)
    return found


def _by_text(index: Index, text: str, wanted: Mask) -> Integers:
    folded = text.replace("·", " ").lower() if len(text) > 1 else text.lower()
    found = np.array([folded in each for each in index.folded])
    # A piece may be typed as the vocabulary spells it.
    found |= np.array([each == text for each in index.pieces])
    if re.match("##.|▁|Ġ|Ċ|<0x", text):
        found |= np.array([each.startswith(text) for each in index.pieces])
    rows = np.flatnonzero(found & wanted)
    core = folded.strip()
    is_first = [
        index.folded[row].strip() == core or index.pieces[row] == text for row in rows.tolist()
    ]
    leading = np.array(is_first, bool)

    def rank(row: int) -> tuple[bool, bool]:
        return index.texts[row] != text, index.pieces[row] != text

    return np.concatenate([np.array(sorted(rows[leading].tolist(), key=rank), int), rows[~leading]])
