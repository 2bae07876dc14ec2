"""Groups a range of a split's text into cells, which can be coloured without breaking a glyph."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import numpy as np
import regex

from tokviz.tokenizers.spans import INSERTED, SHARED, Integers, Mask
from tokviz.tokenizers.split import Split

COLOURS = 6

# A CR and its LF count as one grapheme, but are often two tokens and must show as two.
_GLYPH = regex.compile(r"\r|\X")
# Without one of these, each character of a text is a glyph. Surrogates stand for stray bytes.
_MAY_JOIN = regex.compile(
    r"[\p{Cs}\p{InCB=Linker}[^\0-\x7f\p{GCB=Other}\p{GCB=Control}\p{GCB=LV}\p{GCB=LVT}]]", regex.V1
)
_WHITESPACE_RUNS = re.compile(r"\s+|\S+")


class Cell(NamedTuple):
    """A cell is whole glyphs of one token, one glyph of several tokens, or text with no token."""

    role: Literal["token", "inserted", "lost", "separator"]
    text: str
    first: int = 0
    size: int = 0
    """The cell holds this many tokens, from `first` on."""
    partly_lost: bool = False


class CellColumns(NamedTuple):
    """Holds many cells, with the range of bytes and the run of tokens of each.

    One with no bytes is an inserted token. One with no tokens is for `dropped_cells` to divide.
    """

    starts: Integers
    ends: Integers
    firsts: Integers
    sizes: Integers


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
    columns = (column.tolist() for column in cell_columns(split, np.array([start, end])))
    for left, right, first, size in zip(*columns, strict=True):
        if left == right:
            yield Cell("inserted", split.piece(int(spans.ids[first])), first, 1)
        elif not size:
            yield from dropped_cells(split, left, right)
        else:
            at = first - tokens.start
            partly_lost = (
                starts[at] > left
                or ends[at + size - 1] < right
                or starts[at + 1 : at + size] != ends[at : at + size - 1]
            )
            yield Cell("token", to_text(data[left:right]), first, size, partly_lost)


def cell_columns(split: Split, blocks: Integers) -> CellColumns:
    """Groups the bytes from the first of some blocks' edges to the last. No cell crosses one."""
    tokens = split.touching(int(blocks[0]), int(blocks[-1]))
    spans = split.spans.part(slice(tokens.start, tokens.stop))
    shared = spans.flags & SHARED != 0
    cuts = _cuts(
        split.data, blocks, np.concatenate((spans.starts, spans.ends)), spans.starts[shared]
    )
    lefts, rights = cuts[:-1], cuts[1:]
    firsts = spans.ends.searchsorted(lefts, "right")
    # A cell also holds the shared tokens at its end, so they are ordered just before that byte.
    order = np.maximum.accumulate(2 * spans.starts - shared)
    stops = order.searchsorted(2 * rights)
    columns = [lefts, rights, firsts + tokens.start, stops - firsts]
    inserted = (spans.flags & INSERTED).nonzero()[0]
    if len(inserted):
        before = lefts.searchsorted(spans.ends[inserted])
        # One that lies among the tokens of a glyph is only counted with them.
        apart = inserted >= np.concatenate(([0], stops - 1))[before]
        inserted, before = inserted[apart], before[apart]
        places = spans.ends[inserted]
        own = [places, places, inserted + tokens.start, np.ones_like(inserted)]
        columns = [np.insert(c, before, values) for c, values in zip(columns, own, strict=True)]
    return CellColumns(*columns)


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


def _cuts(data: bytes, blocks: Integers, token_edges: Integers, shared_at: Integers) -> Integers:
    """A glyph is set apart if a token's edge lies inside it, or if a shared token ends it."""
    start, end = int(blocks[0]), int(blocks[-1])
    blocks = blocks - start
    is_edge = _is_glyph_edge(data[start:end], blocks)
    is_cut = np.zeros_like(is_edge)
    is_cut[blocks] = True
    is_cut[token_edges[(token_edges > start) & (token_edges < end)] - start] = True
    inside = (is_cut > is_edge).nonzero()[0]
    if len(inside) or len(shared_at):
        edges = is_edge.nonzero()[0]
        after = edges.searchsorted(inside)
        is_cut &= is_edge
        is_cut[edges[after - 1]] = is_cut[edges[after]] = True
        is_cut[edges[edges.searchsorted(shared_at[shared_at > start] - start) - 1]] = True
    return is_cut.nonzero()[0] + start


def _is_glyph_edge(raw: bytes, blocks: Integers) -> Mask:
    """Tells for each byte, and for the end, whether it lies between the glyphs of its block."""
    is_edge: Mask = np.frombuffer(raw + b"\0", np.uint8) & 0xC0 != 0x80
    if not raw.isascii():
        for start, end in pairwise(blocks.tolist()):
            block = raw[start:end]
            if not block.isascii() and _MAY_JOIN.search(to_text(block)):
                is_edge[start:end] = False
                is_edge[glyph_edges(block, start)] = True
    return is_edge


def plain_spaces(split: Split, columns: CellColumns) -> Mask:
    """Finds the cells for which `dropped_cells` gives one separating space."""
    found: Mask = (columns.sizes == 0) & (columns.ends - columns.starts == 1)
    if found.any():
        is_space = np.frombuffer(split.data, np.uint8)[columns.starts[found]] == ord(" ")
        found[found] = is_space & (not split.engine.keeps_spaces)
    return found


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
