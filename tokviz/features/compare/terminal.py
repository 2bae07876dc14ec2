"""A comparison for a terminal: aligned rows that wrap together, then the table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wcwidth import ljust, rjust, width

from tokviz.errors import brief
from tokviz.features.compare import comparison
from tokviz.features.compare.aligned import AlignedView, tracks_of
from tokviz.features.compare.columns import Item, Stretch, stretches
from tokviz.features.compare.comparison import Row, baseline_of, caveat, finding
from tokviz.render.cells import Cell
from tokviz.render.invisibles import as_plain_text
from tokviz.render.terminal import TOKEN_STYLES, marked
from tokviz.tokenizers.split import Split

SHOWN_BYTES = 2_000
_NAME_CHARS = 32
_PIECE_CHARS = 30
_HEADS = (
    "",
    "Tokens",
    "Difference",
    "Chars/token",
    "Tokens/word",
    "Unknown",
    "Round trip",
    "Speed",
)


class _Box(NamedTuple):
    width: int
    lines: list[str]


def aligned_lines(rows: Sequence[Row], columns: int, *, colour: bool) -> Iterator[str]:
    tracks = tracks_of(rows)
    splits = [track.split for track in tracks]
    styles = [TOKEN_STYLES[track.colour % len(TOKEN_STYLES)] if colour else "" for track in tracks]
    names = [brief(row.name, _NAME_CHARS) for row in rows if row.is_aligned]
    gutter = max(map(width, names), default=0) + 1
    for block in AlignedView(tracks, "pieces").blocks_from(0):
        if block.start >= SHOWN_BYTES:
            yield f"The first {block.start:,} bytes are shown. The table is of the whole text.\n"
            return
        found = stretches(splits, block.start, block.stop, "pieces")
        for band in _wrapped([_box(splits, styles, each) for each in found], columns - gutter):
            for index, name in enumerate(names):
                yield (ljust(name, gutter) + "".join(box.lines[index] for box in band)).rstrip()
            yield ""


def _wrapped(boxes: list[_Box], room: int) -> Iterator[list[_Box]]:
    band: list[_Box] = []
    for box in boxes:
        if band and sum(each.width for each in band) + box.width > room:
            yield band
            band = []
        band.append(box)
    yield band


def _box(splits: Sequence[Split], styles: Sequence[str], stretch: Stretch) -> _Box:
    rows = [
        [(item, _label(split, item)) for item in row]
        for split, row in zip(splits, stretch.rows, strict=True)
    ]
    offsets = {stretch.edges[0]: 0}
    for edge in stretch.edges[1:]:
        ending = [(item, label) for row in rows for item, label in row if item.end == edge]
        offsets[edge] = max([*offsets.values(), *(offsets[i.start] + width(t) for i, t in ending)])
    lines = []
    for row, style in zip(rows, styles, strict=True):
        line = ""
        for item, label in row:
            text = ljust(label, offsets[item.end] - offsets[item.start])
            if style and not stretch.agrees:
                text = f"{text[0]}\x1b[{style}m{text[1:]}\x1b[0m"
            line = ljust(line, offsets[item.start]) + text
        lines.append(ljust(line, offsets[stretch.edges[-1]]))
    return _Box(offsets[stretch.edges[-1]], lines)


def _label(split: Split, item: Item) -> str:
    if item.cut_before:
        return " …"
    return "".join("│" + _spelling(split, cell) for cell in item.cells)


def _spelling(split: Split, cell: Cell) -> str:
    piece = split.piece(int(split.spans.ids[cell.first])) if cell.size else cell.text
    text = as_plain_text(piece[:_PIECE_CHARS], reveal=True)
    return marked(cell.role, f"{text}…" if len(piece) > _PIECE_CHARS else text)


def table_lines(rows: Sequence[Row], speeds: Sequence[float | None]) -> Iterator[str]:
    baseline = baseline_of(rows)
    table = [
        (brief(row.name, _NAME_CHARS), *comparison.figures(row, baseline), comparison.speed(speed))
        for row, speed in zip(rows, speeds, strict=True)
    ]
    whole = [_HEADS, *(line for line in table if len(line) == len(_HEADS))]
    widths = [max(map(width, column)) for column in zip(*whole, strict=True)]
    widths[0] = max(width(line[0]) for line in table)
    for name, *values in (_HEADS, *table):
        cells = list(map(rjust, values, widths[1:])) if len(values) > 1 else ["failed"]
        yield "  ".join([ljust(name, widths[0]), *cells])
    yield ""
    if found := finding(rows, baseline):
        yield brief(found, 300) + "."
    if warning := caveat(rows):
        yield brief(warning, 1_000)
