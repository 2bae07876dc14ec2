"""From a comparison to its aligned rows as HTML, with a grid for each stretch that may wrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import regex

from tokviz.errors import brief
from tokviz.features.compare import comparison
from tokviz.features.compare.columns import (
    AlignedName,
    Item,
    Stretch,
    is_joined_at,
    is_right_to_left,
    levels,
    stretches,
)
from tokviz.features.compare.comparison import Row, caveat, heading
from tokviz.render import markup
from tokviz.render.blocks import View, block_within, content_hash
from tokviz.render.cells import Cell, to_text
from tokviz.render.document import blocks_html, check_page_size
from tokviz.render.legend import conventions_html, style_legend_html
from tokviz.render.templates import fill_template
from tokviz.tokenizers.split import Split

_PART_BYTES = 512
_TITLE_CHARS = 18
_SHOWN_IDS = 32
# Blank lines stay with the line before them: each would take a band of empty rows.
_NEXT_LINE = regex.compile(rb"\n[^\r\n]")
_THIS_LINE = regex.compile(rb"(?r)\n[^\r\n]")


class Track(NamedTuple):
    split: Split
    title: str
    colour: int


@dataclass(frozen=True)
class AlignedView(View):
    """Its positions are bytes. No part has a token's index, so an edit changes only its stretch."""

    tracks: Sequence[Track]
    name: AlignedName

    @property
    def _data(self) -> bytes:
        return self.tracks[0].split.data if self.tracks else b""

    @property
    def length(self) -> int:
        return len(self._data)

    def block_at(self, position: int) -> range:
        return block_within(self.tracks[0].split, self._line_at(position), position, _PART_BYTES)

    def _line_at(self, position: int) -> range:
        before = _THIS_LINE.search(self._data, 0, position + 1)
        after = _NEXT_LINE.search(self._data, position)
        return range(
            before.start() + 1 if before else 0, after.start() + 1 if after else self.length
        )

    def _base_level(self, block: range) -> int:
        start = self._line_at(block.start).start
        return is_right_to_left(to_text(self._data[start : min(block.stop, start + 200)]))

    def rows(self, block: range, columns: int) -> int:
        return (1 + len(block) * 3 // (2 * columns)) * (len(self.tracks) + 1)

    def fingerprint(self, block: range) -> str:
        contents = [
            (
                *track[1:],
                content_hash(track.split, track.split.touching(block.start, block.stop), block),
            )
            for track in self.tracks
        ]
        return format(hash((self.name, self._base_level(block), *contents)), "x")

    def parts(self, block: range) -> list[str]:
        splits = [track.split for track in self.tracks]
        found = stretches(splits, block.start, block.stop, self.name)
        base = self._base_level(block)
        texts = [to_text(self._data[each.edges[0] : each.edges[-1]]) for each in found]
        # A stretch that begins inside a glyph runs as the glyph does.
        texts = [e.source[0].cells[0].text + text for e, text in zip(found, texts, strict=True)]
        boxes = zip(found, levels(texts, base), strict=True)
        return [self._gutter(len(found), base), *(self._box(*box, base) for box in boxes)]

    def _gutter(self, count: int, base: int) -> str:
        """The rows' names, once for each line that the block could take. The rest are hidden."""
        names = "\n".join(["Text", *(brief(track.title, _TITLE_CHARS) for track in self.tracks)])
        bands = f"<span>{escape(names)}</span>" * (count + -count % 16)
        classes = "tv-gutter tv-rtl" if base else "tv-gutter"
        return f'<span class="{classes}" aria-hidden="true">{bands}</span>'

    def _box(self, stretch: Stretch, level: int, base: int) -> str:
        column = {edge: index for index, edge in enumerate(stretch.edges, start=1)}

        def placed(item: Item, row: int, classes: str, content: str) -> str:
            if item.cut_before:
                classes += " tv-cut-before"
            if item.cut_after:
                classes += " tv-cut-after"
            area = f"{row}/{column[item.start]}/auto/{column[item.end]}"
            return f'<span class="{classes}" style="grid-area:{area}">{content}</span>'

        items = [placed(item, 1, "tv-source", self._source(item)) for item in stretch.source]
        for row, (track, own) in enumerate(zip(self.tracks, stretch.rows, strict=True), start=2):
            for item in own:
                content = "".join(self._cell(track.split, item, cell) for cell in item.cells)
                items.append(placed(item, row, f"tv-item tv-c{track.colour}", content))
        box = (
            f'<span class="tv-stretch{"" if stretch.agrees else " tv-differs"}" '
            f'dir="{_direction(level)}" data-bytes="{stretch.edges[-1] - stretch.edges[0]}">'
            f"{''.join(items)}</span>"
        )
        for each in range(level, base, -1):
            box = f'<span class="tv-embed" dir="{_direction(each)}">{box}</span>'
        return box

    def _source(self, item: Item) -> str:
        return "…" if item.cut_before else self._running(item.cells[0].text, item)

    def _running(self, text: str, item: Item) -> str:
        """Joiners keep the shapes of letters whose neighbours are in other boxes."""
        before, after = ("&zwj;" if is_joined_at(self._data, cut) else "" for cut in item[:2])
        return before + markup.line_html(text, reveal=text.isspace()) + after

    def _cell(self, split: Split, item: Item, cell: Cell) -> str:
        text = cell.text
        if cell.role == "inserted" and item.cut_before:
            return ""
        if cell.role != "inserted" and text and (item.cut_before or item.cut_after):
            text = to_text(self._data[item.start : item.end])
        if cell.role == "lost":
            return markup.lost_html(text).replace("\n", "")
        ids = split.spans.ids.data[cell.first : cell.first + min(cell.size, _SHOWN_IDS)].tolist()
        if self.name == "text":
            content = (
                markup.line_html(text) if cell.role == "inserted" else self._running(text, item)
            )
        elif item.cut_before:
            content = "…"
        else:
            content = str(ids[0]) if self.name == "ids" else markup.piece_html(split, cell.first)
        classes, attributes = markup.cell_styling(split, cell)
        title = " ".join(map(str, ids))
        return f'<span class="tv-t{classes}"{attributes} title="id {title}">{content}</span>'


def _direction(level: int) -> str:
    return "rtl" if level % 2 else "ltr"


def tracks_of(rows: Sequence[Row]) -> list[Track]:
    """A row keeps its colour while those above it are missing."""
    return [
        Track(row.result.split, row.title, index)
        for index, row in enumerate(rows)
        if row.result and row.is_aligned
    ]


def key_html(tracks: Sequence[Track], view: AlignedName) -> str:
    splits = [track.split for track in tracks]
    conventions = conventions_html([track.title for track in tracks], splits)
    return (
        f'{conventions}<p class="tv-legend">{style_legend_html(*splits, badges=view == "text")}</p>'
    )


def comparison_page(
    rows: Sequence[Row], baseline: Row, speeds: Sequence[float | None], view: AlignedName
) -> str:
    tracks = tracks_of(rows)
    check_page_size(sum(len(track.split) for track in tracks), "CSV")
    figures = [
        [*comparison.figures(row, baseline), comparison.speed(speed)]
        for row, speed in zip(rows, speeds, strict=True)
    ]
    return fill_template(
        "compare/comparison",
        title=heading(rows, baseline),
        columns=comparison.COLUMNS,
        scores=zip(rows, comparison.bar_shares(rows), figures, strict=True),
        caveat=caveat(rows),
        key_html=key_html(tracks, view),
        track_count=len(tracks),
        aligned_html=blocks_html(AlignedView(tracks, view)),
    )
