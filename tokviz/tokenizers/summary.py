"""Takes a split, and returns its counts, what decoding changes, and hints on special tokens."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import regex

from tokviz._wording import listing, plural
from tokviz.errors import brief
from tokviz.tokenizers.engine import decoding_errors
from tokviz.tokenizers.spans import ADDED, INSERTED, SHARED, SPECIAL, UNKNOWN, Mask, char_offsets
from tokviz.tokenizers.split import Split, shared_start

_CHARS_BEFORE = 16
_CHARS_AFTER = 48
# A hint names a few markers, so there is no need to find them all.
_MARKERS_SEARCHED = 1_000
_IS_BLANK = bytes(code < 0x80 and chr(code).isspace() for code in range(256))
_WIDE_SPACE = re.compile(
    b"|".join(chr(c).encode() for c in range(0x80, 0x3001) if chr(c).isspace())
)


@dataclass(frozen=True)
class RoundTrip:
    lossless: bool | None
    """This is None for a tokenizer with no ids, which leaves nothing to decode."""
    changes: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    """These two are the text around the first difference, as given and as decoded."""


def round_trip(split: Split) -> RoundTrip:
    if not split.engine.has_ids:
        return RoundTrip(lossless=None)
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
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _changes(split: Split, decoded: str) -> tuple[str, ...]:
    spans = split.spans
    unknown = (spans.flags & UNKNOWN) != 0
    given, returned, changes = Counter(split.text), Counter(decoded), []
    if unknown_count := int(np.count_nonzero(unknown)):
        edges = zip(spans.starts[unknown].tolist(), spans.ends[unknown].tolist(), strict=True)
        hidden = b"".join(split.data[start:end] for start, end in edges).decode(errors="ignore")
        marker = split.piece(int(spans.ids[unknown][0]))
        given -= Counter(hidden)
        returned -= Counter(marker * unknown_count)
        changes.append(f"{plural(len(hidden) or unknown_count, 'character')} became {marker}")
    lost = given - returned
    for char, noun in (("\n", "line feed"), ("\r", "carriage return"), ("\t", "tab")):
        if count := lost.pop(char, 0):
            changes.append(f"{plural(count, noun)} lost")
    capitals = [char for char in lost if char.isupper() and _is_lowered(char, returned)]
    if capitals:
        changes.append("capitals lowered")
    altered = [c for c in lost if c != " " and not (c in capitals and c.lower() in returned)]
    if altered:
        changes.append(f"{listing([_name(char) for char in altered])} changed or removed")
    # Nothing but spaces was lost, so any further difference is an addition.
    if not changes and returned.total() - returned[" "] > given.total() - given[" "]:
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


@dataclass(frozen=True)
class Counts:
    tokens: int
    characters: int
    bytes: int
    words: int
    characters_per_token: float | None


@dataclass(frozen=True)
class Hint:
    topic: Literal["unparsed", "matched", "nothing-added", "no-vocabulary", "caveat"]
    message: str


@dataclass(frozen=True)
class Summary:
    counts: Counts
    round_trip: RoundTrip
    hints: tuple[Hint, ...]


def summarize(split: Split) -> Summary:
    return Summary(count(split), round_trip(split), hints(split))


def count(split: Split) -> Counts:
    """Characters are code points, and words are runs of anything but whitespace."""
    characters = len(split.text)
    ratio = characters / len(split) if len(split) else None
    return Counts(len(split), characters, len(split.data), _count_words(split), ratio)


def _count_words(split: Split) -> int:
    # This equals `len(text.split())`, without making a string of every word on every keystroke.
    data = split.data if split.text.isascii() else _WIDE_SPACE.sub(b" ", split.data)
    blank = np.frombuffer(data.translate(_IS_BLANK), bool)
    return int(np.count_nonzero(blank[:-1] > blank[1:])) + (len(blank) > 0 and not blank[0])


def hints(split: Split) -> tuple[Hint, ...]:
    engine, options = split.engine, split.options
    found = [] if options.parse_special else _marker_hints(split)
    if options.add_special and not (engine.opening_ids or engine.closing_ids or engine.repeats_at):
        found.append(Hint("nothing-added", f"{engine.name} adds no special tokens to plain text."))
    if engine.caveat:
        found.append(Hint("caveat", engine.caveat))
    if engine.has_open_vocabulary:
        message = f"{engine.name} has no vocabulary: its ids number the words by first use."
        found.append(Hint("no-vocabulary", message))
    return tuple(found)


def _marker_hints(split: Split) -> list[Hint]:
    engine, spans = split.engine, split.spans
    typed = dict.fromkeys(
        found[0] for found in islice(engine.markers.finditer(split.text), _MARKERS_SEARCHED)
    )
    if not typed and not np.count_nonzero(spans.flags):
        return []
    matched_ids = np.unique(spans.ids[(spans.flags & (SPECIAL | INSERTED)) == SPECIAL]).tolist()
    unparsed = [marker for marker in typed if engine.specials[marker] not in matched_ids]
    found = []
    if unparsed:
        names = listing([brief(marker, 40) for marker in unparsed])
        what = "is a special token" if len(unparsed) == 1 else "are special tokens"
        found.append(Hint("unparsed", f"{names} {what} of {engine.name}, counted as plain text."))
    if matched_ids:
        names = listing([brief(split.piece(token_id), 40) for token_id in matched_ids])
        message = (
            f"{engine.name} itself matches {names} as special, "
            "even when special tokens are not parsed."
        )
        found.append(Hint("matched", message))
    return found


# One unknown token can stand for a whole sentence, so past this share a count looks too cheap.
UNKNOWN_SHARE_FLAGGED = 0.01
_SAMPLED_CHARS = 2_000
_SPACELESS = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)


def has_spaced_words(text: str) -> bool:
    sample = text[:: 1 + len(text) // _SAMPLED_CHARS]
    return text.isascii() or len(_SPACELESS.findall(sample)) * 4 < len(sample)


def unknown_characters(split: Split) -> Mask:
    """Returns for each character whether an unknown token stands on it."""
    spans = split.spans
    unknown = (spans.flags & UNKNOWN) != 0
    offsets = char_offsets(split.data)
    # A shared token has no bytes of its own: it stands on the character before it.
    starts = spans.starts[unknown] - ((spans.flags[unknown] & SHARED) != 0)
    depth = np.zeros(len(offsets), np.int32)
    np.add.at(depth, np.searchsorted(offsets, starts, side="right") - 1, 1)
    np.add.at(depth, np.searchsorted(offsets, spans.ends[unknown]), -1)
    return np.cumsum(depth[:-1]) > 0
