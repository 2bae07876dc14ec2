"""Whether decoding gives the text back, and if not, what changed."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

from tokviz._wording import listing, plural
from tokviz.tokenizers.engine import decoding_errors
from tokviz.tokenizers.seams import shared_start
from tokviz.tokenizers.spans import ADDED, UNKNOWN
from tokviz.tokenizers.split import Split

_CHARS_BEFORE = 16
_CHARS_AFTER = 48


@dataclass(frozen=True)
class RoundTrip:
    lossless: bool
    changes: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    """The text around the first difference, as given and as decoded."""


def round_trip(split: Split) -> RoundTrip:
    if split.engine.lossless:
        return RoundTrip(lossless=True)
    spans = split.spans
    # The special tokens that were asked for are not a change to the text.
    own = (spans.flags & ADDED) != ADDED
    with decoding_errors(split.engine):
        raw = split.decode(spans.ids[own].tolist())
    if raw == split.data:
        return RoundTrip(lossless=True)
    decoded = raw.decode(errors="replace")
    at = len(raw[: shared_start(raw, split.data)].decode(errors="ignore"))
    return RoundTrip(False, _changes(split, decoded), _around(split.text, at), _around(decoded, at))


def _around(text: str, at: int) -> str:
    start, end = max(0, at - _CHARS_BEFORE), at + _CHARS_AFTER
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _changes(split: Split, decoded: str) -> tuple[str, ...]:
    spans = split.spans
    unknown = (spans.flags & UNKNOWN) != 0
    edges = zip(spans.starts[unknown].tolist(), spans.ends[unknown].tolist(), strict=True)
    unknown_text = b"".join(split.data[start:end] for start, end in edges).decode(errors="ignore")
    given, returned = Counter(split.text) - Counter(unknown_text), Counter(decoded)
    if unknown.any():
        marker = split.piece(int(spans.ids[unknown][0]))
        returned -= Counter(marker * int(unknown.sum()))
    lost = given - returned

    changes = []
    if unknown.any():
        count = len(unknown_text) or int(unknown.sum())
        changes.append(f"{plural(count, 'character')} became {marker}")
    for char, noun in (("\n", "line feed"), ("\r", "carriage return"), ("\t", "tab")):
        if count := lost.pop(char, 0):
            changes.append(f"{plural(count, noun)} lost")
    capitals = [char for char in lost if char.isupper() and _is_lowered(char, returned)]
    if capitals:
        changes.append("capitals lowered")
    altered = [c for c in lost if c != " " and not (c in capitals and c.lower() in returned)]
    if altered:
        changes.append(f"{listing([_name(char) for char in altered])} changed or removed")
    if not changes and given - Counter(" " * given[" "]) != returned - Counter(" " * returned[" "]):
        changes.append("characters added")
    if returned[" "] != given[" "] or not changes:
        changes.append("spacing changed")
    return tuple(changes)


def _is_lowered(capital: str, returned: Counter[str]) -> bool:
    lower = capital.lower()
    return capital not in returned and (
        lower[0] in returned or unicodedata.normalize("NFD", lower)[0] in returned
    )


def _name(char: str) -> str:
    stands_alone = char.isprintable() and unicodedata.category(char)[0] != "M"
    return f"“{char}”" if stands_alone else f"U+{ord(char):04X}"
