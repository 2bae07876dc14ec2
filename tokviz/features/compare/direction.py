"""Reading order for text that is laid out in boxes, where the browser no longer sees letters."""

from collections.abc import Sequence
from unicodedata import bidirectional

import regex

_JOINS_FORWARD = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=C}]\p{Joining_Type=T}*\Z")
_JOINS_BACK = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=R}\p{Joining_Type=C}]")
_KINDS = {"L": "left", "R": "right", "AL": "right", "EN": "digit", "AN": "digit"}


def _kind(text: str) -> str:
    kinds = [kind for char in text if (kind := _KINDS.get(bidirectional(char)))]
    return next((kind for kind in kinds if kind != "digit"), "digit" if kinds else "neutral")


def is_right_to_left(text: str) -> bool:
    """The first letter decides."""
    return not text.isascii() and _kind(text) == "right"


def levels(texts: Sequence[str], base: int) -> list[int]:
    """Unicode's bidirectional levels, a box at a time. Odd ones run right to left."""
    if not base and all(text.isascii() for text in texts):
        return [0] * len(texts)
    found: list[int | None] = []
    letters = base
    for kind in map(_kind, texts):
        letters = {"left": 2 * base, "right": 1}.get(kind, letters)
        found.append(None if kind == "neutral" else 2 if kind == "digit" and letters else letters)

    resolved: list[int] = []
    for index, level in enumerate(found):
        if level is not None:
            resolved.append(level)
            continue
        before = resolved[-1] if resolved else base
        after = next((each for each in found[index:] if each is not None), base)
        # Two numbers with a space between them follow each other as words do.
        parts_numbers = texts[index].isspace() and _kind(texts[index - 1]) == "digit"
        resolved.append(min(before, after, 1 if parts_numbers else 2))
    return resolved


def is_joined_at(data: bytes, cut: int) -> bool:
    """Whether the letters on the two sides of a cut are written joined, as in Arabic."""
    after = data[cut : cut + 4]
    if after.isascii() or not _JOINS_BACK.match(after.decode(errors="ignore")):
        return False
    return bool(_JOINS_FORWARD.search(data[max(0, cut - 12) : cut].decode(errors="ignore")))
