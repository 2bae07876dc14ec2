"""From several splits of one text to common columns, in stretches that wrap as one.

A column edge is a byte at which any row has a boundary. A stretch ends where all rows have one.
The browser sees no letters between such boxes, so their reading order is worked out here too.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple
from unicodedata import bidirectional

import regex

from tokviz.render.cells import Cell, cells, dropped_cells, glyph_cuts, glyph_edges, to_text
from tokviz.tokenizers.spans import INSERTED, UNKNOWN
from tokviz.tokenizers.split import Split

AlignedName = Literal["pieces", "text", "ids"]

# Past this many bytes, or characters in a row, a stretch might not fit on a line, and is cut even
# through a token.
_MAX_BYTES = 28
_MAX_WIDTH = 52
_SPACE = ord(" ")
_JOINS_FORWARD = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=C}]\p{Joining_Type=T}*\Z")
_JOINS_BACK = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=R}\p{Joining_Type=C}]")
_KINDS = {"L": "left", "R": "right", "AL": "right", "EN": "digit", "AN": "digit"}


class Item(NamedTuple):
    """What one row has on a range of bytes: a cell, with any cells of no width beside it."""

    start: int
    end: int
    cells: tuple[Cell, ...]
    cut_before: bool = False
    cut_after: bool = False


class Stretch(NamedTuple):
    edges: list[int]
    source: list[Item]
    """The text itself, in whole glyphs."""
    rows: list[list[Item]]
    agrees: bool


def stretches(splits: Sequence[Split], start: int, end: int, view: AlignedName) -> list[Stretch]:
    """The text view groups tokens into glyphs. In the others, each stands on its own bytes."""
    data = splits[0].data
    rows = [_items(split, start, end, view == "text") for split in splits]
    ends = {item.end for row in rows for item in row}
    # A dropped space is no boundary of its own: "the" under BERT lines up with "Ġthe".
    rows = [
        [
            item._replace(start=item.start - 1)
            if item.start > start and data[item.start - 1] == _SPACE and item.start not in ends
            else item
            for item in row
        ]
        for row in rows
    ]
    wanted = {start, end, *ends, *(item.start for row in rows for item in row)}
    glyphs = glyph_edges(data[start:end], start)
    cuts = sorted(glyph_cuts(glyphs, wanted | _resting_places(glyphs, sorted(wanted))))
    edges = sorted(wanted.union(cuts))
    cuts = _keeping_joins(data, cuts)
    source = [Item(a, b, (Cell("token", to_text(data[a:b])),)) for a, b in pairwise(cuts)]
    widths = [_widths(split, row, view) for split, row in zip(splits, rows, strict=True)]
    breaks = _breaks(edges, source, rows, widths)
    found = []
    for (a, b), own, *parts in zip(
        pairwise(breaks), *(_divided(row, breaks) for row in (source, *rows)), strict=True
    ):
        within = edges[bisect_left(edges, a) : bisect_right(edges, b)]
        found.append(Stretch(within, own, parts, _agree(splits, parts)))
    return found


def _items(split: Split, start: int, end: int, as_text: bool) -> list[Item]:
    """A shared token goes with the item before it, and an inserted one with the item after."""
    items: list[Item] = []
    waiting: tuple[Cell, ...] = ()
    found = _placed(cells(split, start, end), start) if as_text else _token_cells(split, start, end)
    for left, right, cell in found:
        if cell.role == "inserted":
            waiting += (cell,)
        elif left == right and items:
            items[-1] = items[-1]._replace(cells=(*items[-1].cells, cell))
        elif cell.role != "separator" and left < right:
            span = (max(left, start), min(right, end))
            items.append(Item(*span, (*waiting, cell), left < start, right > end))
            waiting = ()
    if waiting and items:
        items[-1] = items[-1]._replace(cells=items[-1].cells + waiting)
    return [Item(start, end, waiting)] if waiting and not items else items


def _placed(found: Iterable[Cell], start: int) -> Iterator[tuple[int, int, Cell]]:
    """Each cell with its range of bytes, where the first begins at `start`."""
    for cell in found:
        width = 0 if cell.role == "inserted" else len(cell.text.encode(errors="surrogateescape"))
        yield start, start + width, cell
        start += width


def _token_cells(split: Split, start: int, end: int) -> Iterator[tuple[int, int, Cell]]:
    tokens, spans = split.touching(start, end), split.spans
    columns = (
        c[tokens.start : tokens.stop].tolist() for c in (spans.starts, spans.ends, spans.flags)
    )
    position = start
    for index, left, right, flags in zip(tokens, *columns, strict=True):
        if left > position:
            yield from _placed(dropped_cells(split, position, left), position)
        yield left, right, Cell("inserted" if flags & INSERTED else "token", "", index, 1)
        position = right
    if position < end:
        yield from _placed(dropped_cells(split, position, end), position)


def _resting_places(glyphs: Sequence[int], edges: list[int]) -> set[int]:
    """More edges inside a column that is too wide, as under one unknown token for a whole line."""
    return {
        glyphs[bisect_right(glyphs, position) - 1]
        for a, b in pairwise(edges)
        if b - a > _MAX_BYTES
        for position in range(a + _MAX_BYTES // 2, b, _MAX_BYTES // 2)
    }


def _keeping_joins(data: bytes, cuts: list[int]) -> list[int]:
    """Letters that are written joined, as in Arabic, stay together so that they can be read."""
    kept = cuts[:1]
    for cut in cuts[1:-1]:
        if cut - kept[-1] >= _MAX_BYTES // 2 or not is_joined_at(data, cut):
            kept.append(cut)
    return kept + cuts[-1:]


def _widths(split: Split, row: list[Item], view: AlignedName) -> dict[int, int]:
    """About how many characters each item takes, by its start."""
    ids = split.spans.ids.data

    def width(cell: Cell) -> int:
        if cell.text or not cell.size:
            return 2 + min(len(cell.text), _MAX_BYTES)
        label = str(ids[cell.first]) if view == "ids" else split.piece(ids[cell.first])
        return 1 + max(min(len(label), _MAX_BYTES), 2 - label.isascii())

    return {item.start: sum(map(width, item.cells)) for item in row}


def _breaks(
    edges: list[int], source: list[Item], rows: list[list[Item]], widths: list[dict[int, int]]
) -> list[int]:
    """Every edge that nothing lies across, and in a long run the edges that the fewest do."""
    place = {edge: index for index, edge in enumerate(edges)}
    crossings = [0.0] * len(edges)
    load = [[row.get(edge, 0) for edge in edges] for row in widths]
    # To cut a glyph is worse than to cut a token in every row.
    for row, weight in ((source, len(rows) + 1), *((row, 1) for row in rows)):
        for item in row:
            # One that is cut wherever the break falls hardly counts.
            cost = weight if item.end - item.start <= _MAX_BYTES else 0.01
            for index in range(place[item.start] + 1, place[item.end]):
                crossings[index] += cost

    breaks, index = [0], 1
    while index < len(edges):
        first = breaks[-1]
        if index > first + 1 and (
            edges[index] - edges[first] > _MAX_BYTES
            or any(sum(counts[first:index]) > _MAX_WIDTH for counts in load)
        ):
            index = min(range(index - 1, first, -1), key=crossings.__getitem__)
            breaks.append(index)
        elif not crossings[index]:
            breaks.append(index)
        index += 1
    return [edges[index] for index in breaks]


def _divided(row: list[Item], breaks: list[int]) -> list[list[Item]]:
    parts: list[list[Item]] = [[] for _ in breaks[1:]]
    for item in row:
        index, rest = bisect_right(breaks, item.start) - 1, item
        while rest.end > (cut := breaks[index + 1]):
            parts[index].append(rest._replace(end=cut, cut_after=True))
            index, rest = index + 1, rest._replace(start=cut, cut_before=True)
        parts[index].append(rest)
    return parts


def _agree(splits: Sequence[Split], rows: list[list[Item]]) -> bool:
    """The same boundaries and number of tokens in every row, with the same text unknown or lost."""

    def shape(split: Split, row: list[Item]) -> list[object]:
        flags = split.spans.flags.data
        return [
            (
                *item[:2],
                *item[3:],
                [(c.size, c.size and flags[c.first] & UNKNOWN) for c in item.cells],
            )
            for item in row
        ]

    first, *others = map(shape, splits, rows)
    return all(other == first for other in others)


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
