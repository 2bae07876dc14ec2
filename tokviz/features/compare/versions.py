"""From two versions of a text to their paired lines, with the tokens that each line saves."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from tokviz._limits import MAX_VERSION_BYTES, MAX_VERSION_LINES, check_size
from tokviz._wording import percent, plural
from tokviz.errors import InputError
from tokviz.render import markup
from tokviz.render.blocks import View, content_hash
from tokviz.render.cells import to_text
from tokviz.render.document import blocks_html, check_page_size
from tokviz.render.records import csv_text
from tokviz.render.templates import fill_template
from tokviz.tokenizers.spans import char_start
from tokviz.tokenizers.split import Split, to_utf8

_LINE_END = re.compile(rb"(?:\n|\r(?!\n))(?=.)", re.DOTALL)
# Changed lines are paired by likeness while that takes few comparisons, and in order beyond.
_MAX_COMPARISONS = 20_000
_COMPARED_BYTES = 400
_SHOWN_BYTES = 4_000
_FIELDS = (
    "line_before",
    "text_before",
    "tokens_before",
    "line_after",
    "text_after",
    "tokens_after",
)

SAVINGS_HEAD = '<div class="tv-pair tv-head" aria-hidden="true">{}</div>'.format(
    "".join(
        f"<span>{name}</span>"
        for name in ("", "Original", "Tokens", "", "Revised", "Tokens", "Saved")
    )
)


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

    def pair_at(self, side: str, byte: int) -> int | None:
        """The index of the pair whose line holds a byte of the `before` or `after` text."""
        own = (getattr(pair, side) for pair in self.pairs)
        lines = [(line.start, index) for index, line in enumerate(own) if line]
        return lines[bisect_right(lines, (byte, len(self.pairs))) - 1][1] if lines else None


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


@dataclass(frozen=True)
class SavingsView(View):
    """Its positions count pairs of lines."""

    versions: Versions

    @property
    def length(self) -> int:
        return len(self.versions.pairs)

    def block_at(self, position: int) -> range:
        return range(position, position + 1)

    def _sides(self, block: range) -> list[tuple[Split, Line | None]]:
        pair = self.versions.pairs[block.start]
        return [(self.versions.before, pair.before), (self.versions.after, pair.after)]

    def rows(self, block: range, columns: int) -> int:
        longest = max(line.end - line.start for _, line in self._sides(block) if line)
        return 1 + min(longest, _SHOWN_BYTES) * 2 // columns

    def fingerprint(self, block: range) -> str:
        contents = []
        for split, line in self._sides(block):
            tokens = split.touching(line.start, line.end) if line else range(0)
            octets = range(line.start, line.end) if line else range(0)
            contents.append(
                (line and line.number, tokens.start, content_hash(split, tokens, octets))
            )
        return format(hash((block.start, *contents)), "x")

    def parts(self, block: range) -> list[str]:
        pair = self.versions.pairs[block.start]
        sides = "".join(_side(*side) for side in self._sides(block))
        look = "tv-pair tv-unchanged" if pair.is_same and not pair.saved else "tv-pair"
        return [f'<div class="{look}">{sides}{_saved(pair)}</div>']


def _side(split: Split, line: Line | None) -> str:
    if line is None:
        return '<span></span><div class="tv-absent"></div><span></span>'
    end = min(line.end, char_start(split.data, line.start + _SHOWN_BYTES))
    drawn = "".join(markup.coloured_text(split, line.start, end, reveal=False))
    rest = f"<small> … and {plural(line.end - end, 'more byte')}</small>" if end < line.end else ""
    return (
        f'<small>{line.number}</small><div class="tv-text"><div class="tv-block">{drawn}{rest}'
        f"</div></div><span>{line.tokens:,}</span>"
    )


def _saved(pair: LinePair) -> str:
    if pair.saved < 0:
        return f'<b class="tv-costs">{-pair.saved:,} more</b>'
    return f'<b class="tv-saves">{pair.saved:,}</b>' if pair.saved else "<span>0</span>"


def verdict(versions: Versions) -> str:
    before, saved = len(versions.before), versions.saved
    if not saved:
        return f"Both versions take {plural(before, 'token')}"
    share = f" ({percent(abs(saved) / before)})" if before else ""
    verb = "saves" if saved > 0 else "adds"
    return f"The revision {verb} {plural(abs(saved), 'token')}{share}"


def savings_csv(versions: Versions) -> str:
    def side(split: Split, line: Line | None) -> tuple[object, ...]:
        if line is None:
            return (None, None, 0)
        return (
            line.number,
            to_text(split.data[line.start : line.end].rstrip(b"\r\n")),
            line.tokens,
        )

    rows = [
        (*side(versions.before, pair.before), *side(versions.after, pair.after), pair.saved)
        for pair in versions.pairs
    ]
    return csv_text((*_FIELDS, "saved"), rows)


def savings_page(versions: Versions, title: str, warning: str) -> str:
    before, after = len(versions.before), len(versions.after)
    check_page_size(before + after, "CSV")
    return fill_template(
        "compare/savings",
        title=verdict(versions),
        change=f"From {before:,} to {plural(after, 'token')}",
        tokenizer=title,
        warning=warning,
        lines_html=SAVINGS_HEAD + blocks_html(SavingsView(versions)),
    )
