"""Groups a range of a split's text into cells, which can be coloured without breaking a glyph."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import regex

from tokviz.tokenizers.spans import INSERTED, SHARED
from tokviz.tokenizers.split import Split

COLOURS = 6

# A CR and its LF count as one grapheme, but are often two tokens and must show as two.
_GLYPH = regex.compile(r"\r|\X")
_WHITESPACE_RUNS = re.compile(r"\s+|\S+")


class Cell(NamedTuple):
    """A cell is whole glyphs of one token, one glyph of several tokens, or text with no token."""

    role: Literal["token", "inserted", "lost", "separator"]
    text: str
    first: int = 0
    size: int = 0
    """The cell holds this many tokens, from `first` on."""
    partly_lost: bool = False


_SPACE = Cell("separator", " ")


def to_text(raw: bytes) -> str:
    """Bytes that are no part of a character become U+DC80 to U+DCFF, to be drawn as bytes."""
    return raw.decode(errors="surrogateescape")


def glyph_edges(raw: bytes, base: int = 0) -> list[int] | range:
    if raw.isascii():
        return range(base, base + len(raw) + 1)
    widths = (len(glyph.encode(errors="surrogateescape")) for glyph in _GLYPH.findall(to_text(raw)))
    return list(accumulate(widths, initial=base))


def glyph_cuts(edges: list[int] | range, wanted: set[int]) -> set[int]:
    """Returns the `wanted` cuts, with any inside a glyph moved out to both sides of that glyph."""
    cuts = wanted if isinstance(edges, range) else wanted.intersection(edges)
    for inside in wanted - cuts:
        after = bisect_right(edges, inside)
        cuts.update(edges[after - 1 : after + 1])
    return cuts


def cells(split: Split, start: int, end: int) -> Iterator[Cell]:
    """Yields the cells of a range of bytes, which must begin and end between glyphs."""
    tokens = split.touching(start, end)
    window = slice(tokens.start, tokens.stop)
    spans, data = split.spans, split.data
    starts, ends, flags = (c[window].tolist() for c in (spans.starts, spans.ends, spans.flags))
    if start < end and not any(flags) and data[start:end].isascii():
        yield from _plain_cells(
            split, start, end, enumerate(zip(starts, ends, strict=True), tokens.start)
        )
        return
    drawn = 0

    def inserted_up_to(position: int) -> Iterator[Cell]:
        nonlocal drawn
        while drawn < len(ends) and ends[drawn] <= position:
            if flags[drawn] & INSERTED:
                index = tokens.start + drawn
                yield Cell("inserted", split.piece(int(spans.ids[index])), index, 1)
            drawn += 1

    for left, right in pairwise(_cuts(data, start, end, starts, ends, flags)):
        yield from inserted_up_to(left)
        first, stop = drawn, bisect_left(starts, right, drawn)
        while stop < len(starts) and starts[stop] == right and flags[stop] & SHARED:
            stop += 1
        if first == stop:
            yield from dropped_cells(split, left, right)
            continue
        if stop - first == 1:
            partly_lost = starts[first] > left or ends[first] < right
        else:
            held = zip(starts[first:stop], ends[first:stop], strict=True)
            partly_lost = sum(min(b, right) - max(a, left) for a, b in held) < right - left
        text = to_text(data[left:right])
        yield Cell("token", text, tokens.start + first, stop - first, partly_lost)
        drawn = stop - 1
    yield from inserted_up_to(end)


def _plain_cells(
    split: Split, start: int, end: int, tokens: Iterable[tuple[int, tuple[int, int]]]
) -> Iterator[Cell]:
    """The usual case, ASCII text whose tokens have no flags, is three times as fast this way."""
    text, position = split.data[start:end].decode(), start
    for index, (left, right) in tokens:
        if left > position:
            yield from dropped_cells(split, position, left)
        yield Cell("token", text[max(0, left - start) : right - start], index, 1)
        position = right
    if position < end:
        yield from dropped_cells(split, position, end)


def _cuts(
    data: bytes, start: int, end: int, starts: list[int], ends: list[int], flags: list[int]
) -> list[int]:
    edges = glyph_edges(data[start:end], start)
    wanted = {start, end, *(cut for cut in starts + ends if start < cut < end)}
    cuts = glyph_cuts(edges, wanted)
    for position, flag in zip(starts, flags, strict=True):
        if flag & SHARED and position > start:
            cuts.add(edges[bisect_left(edges, position) - 1])
    return sorted(cuts)


def dropped_cells(split: Split, start: int, end: int) -> Iterator[Cell]:
    """Whitespace is lost only where the tokenizer keeps whitespace as a rule."""
    text = to_text(split.data[start:end])
    if text == " " and not split.engine.keeps_spaces:  # BERT drops one after every word.
        yield _SPACE
        return
    around = split.data[max(0, start - 1) : end + 1]
    lone_space = text == " " and len(around.split()) == 2
    for run in _WHITESPACE_RUNS.findall(text):
        separates = run.isspace() and (lone_space or not split.engine.keeps_spaces)
        yield Cell("separator" if separates else "lost", run)
