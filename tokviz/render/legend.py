"""A key to a tokenizer's markers, and to the special looks that a split uses."""

from html import escape

import numpy as np

from tokviz.render.cells import dropped_cells
from tokviz.tokenizers.spans import INSERTED, SHARED, SPECIAL, UNKNOWN
from tokviz.tokenizers.split import Split

_KEYS = {
    "shared": (
        '<span class="tv-t tv-c0" data-n="3" style="--n:3">&emsp;&emsp;</span>',
        "tokens in one glyph",
    ),
    "special": ('<span class="tv-t tv-special">abc</span>', "special"),
    "unknown": ('<span class="tv-t tv-unknown">abc</span>', "unknown"),
    "inserted": ('<span class="tv-t tv-inserted">abc</span>', "inserted"),
    "dropped": ('<del class="tv-lost">abc</del>', "dropped"),
}
_MARKER_MEANINGS = {
    "Ġ": "a space",
    "Ċ": "a line feed",
    "Ã¤": "a letter for each byte",
    "##": "continues a word",
    "▁": "a space, or a word’s start",
    "</w>": "ends a word",
    "<0x..>": "one byte",
}
_GAPS_SEARCHED = 2_000


def legend_html(split: Split) -> str:
    return _marker_keys(split) + look_keys(split)


def _marker_keys(split: Split) -> str:
    markers = split.engine.piece_markers
    if "Ġ" in markers and not split.text.isascii():
        markers += ("Ã¤",)
    return "".join(
        f'<span class="tv-key tv-marker-key"><b class="tv-marker">{escape(marker)}</b> '
        f"{_MARKER_MEANINGS[marker]}</span>"
        for marker in markers
        if marker in _MARKER_MEANINGS
    )


def look_keys(split: Split) -> str:
    flags = int(np.bitwise_or.reduce(split.spans.flags, initial=0))
    used = {
        "shared": flags & SHARED or _splits_a_character(split),
        "special": flags & SPECIAL,
        "unknown": flags & UNKNOWN,
        "inserted": flags & INSERTED,
        "dropped": not split.engine.lossless and _loses_text(split),
    }
    return "".join(
        f'<span class="tv-key tv-look-key"><span aria-hidden="true">{sample}</span> '
        f"{meaning}</span>"
        for name, (sample, meaning) in _KEYS.items()
        if used[name]
    )


def _splits_a_character(split: Split) -> bool:
    if split.text.isascii():
        return False
    first_bytes = np.frombuffer(split.data, np.uint8).take(split.spans.starts, mode="clip")
    inside = (first_bytes & 0xC0 == 0x80) & (split.spans.starts < len(split.data))
    return bool(inside.any())


def _loses_text(split: Split) -> bool:
    return any(
        cell.role == "lost"
        for start, end in split.dropped[:_GAPS_SEARCHED].tolist()
        if end - start > 1 or split.data[start] != ord(" ") or split.engine.keeps_spaces
        for cell in dropped_cells(split, start, min(end, start + 64))
    )
