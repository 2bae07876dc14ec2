"""Two versions of a text under one tokenizer, line against line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from tokviz._limits import MAX_VERSION_BYTES, MAX_VERSION_LINES, check_size
from tokviz.errors import InputError
from tokviz.tokenizers.split import Split, to_utf8

_LINE_END = re.compile(rb"(?:\n|\r(?!\n))(?=.)", re.DOTALL)
# Changed lines are paired by likeness while that takes few comparisons, and in order beyond.
_MAX_COMPARISONS = 20_000
_COMPARED_BYTES = 400


class Line(NamedTuple):
    number: int
    start: int
    end: int
    tokens: int
    """Those that start on it in the split of the whole text, so that lines add up exactly."""


class LinePair(NamedTuple):
    before: Line | None
    after: Line | None
    is_same: bool

    @property
    def saved(self) -> int:
        return (self.before.tokens if self.before else 0) - (self.after.tokens if self.after else 0)


@dataclass(frozen=True)
class Versions:
    before: Split
    after: Split
    pairs: list[LinePair]

    @property
    def saved(self) -> int:
        return len(self.before) - len(self.after)


def check_version(text: str, subject: str) -> None:
    data = to_utf8(text)
    check_size(len(data), MAX_VERSION_BYTES, subject)
    if len(data.splitlines()) > MAX_VERSION_LINES:
        raise InputError(f"{subject} is over the limit of {MAX_VERSION_LINES:,} lines.")


def compare_versions(before: Split, after: Split) -> Versions:
    old, new = _lines(before), _lines(after)
    numbers: dict[bytes, int] = {}
    old_text, new_text = (
        [split.data[line.start : line.end].rstrip(b"\r\n") for line in lines]
        for split, lines in ((before, old), (after, new))
    )
    keys = [[numbers.setdefault(t, len(numbers)) for t in each] for each in (old_text, new_text)]
    pairs, i, j = [], 0, 0
    budget = _MAX_COMPARISONS
    for same in Indel.editops(*keys).as_matching_blocks():
        comparisons = (same.a - i) * (same.b - j)
        if 1 < comparisons <= budget:
            budget -= comparisons
            changed = _by_likeness(old_text, new_text, range(i, same.a), range(j, same.b))
        else:
            changed = zip_longest(range(i, same.a), range(j, same.b))
        for a, b in changed:
            pairs.append(
                LinePair(None if a is None else old[a], None if b is None else new[b], False)
            )
        i, j = same.a + same.size, same.b + same.size
        kept = zip(old[same.a : i], new[same.b : j], strict=True)
        pairs += [LinePair(a, b, True) for a, b in kept]
    return Versions(before, after, pairs)


def _lines(split: Split) -> list[Line]:
    if not split.data and not len(split):
        return []
    starts = [0, *(found.end() for found in _LINE_END.finditer(split.data))]
    firsts = [*np.searchsorted(split.spans.starts, starts).tolist(), len(split)]
    edges = zip(pairwise([*starts, len(split.data)]), pairwise(firsts), strict=True)
    return [
        Line(number, start, end, stop - first)
        for number, ((start, end), (first, stop)) in enumerate(edges, start=1)
    ]


def _by_likeness(
    old: Sequence[bytes], new: Sequence[bytes], rows: range, columns: range
) -> Iterator[tuple[int | None, int | None]]:
    """Pair lines in order, so that the pairs are as alike as they can be."""
    best: dict[tuple[int, int], float] = {}
    for i in reversed(rows):
        for j in reversed(columns):
            likeness = Indel.normalized_similarity(
                old[i][:_COMPARED_BYTES], new[j][:_COMPARED_BYTES]
            )
            # Squared, so that one close pair outweighs several chance resemblances.
            paired = likeness**2 + best.get((i + 1, j + 1), 0)
            best[i, j] = max(paired, best.get((i + 1, j), 0), best.get((i, j + 1), 0))
    i, j = rows.start, columns.start
    while i in rows and j in columns:
        if best[i, j] == best.get((i + 1, j), -1):
            yield i, None
            i += 1
        elif best[i, j] == best.get((i, j + 1), -1):
            yield None, j
            j += 1
        else:
            yield i, j
            i, j = i + 1, j + 1
    yield from zip_longest(range(i, rows.stop), range(j, columns.stop))
