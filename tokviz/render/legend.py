"""Takes splits, and returns an HTML key to the markers and the token styles that they use."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

import numpy as np

from tokviz._wording import listing
from tokviz.render.cells import dropped_cells
from tokviz.render.markup import marker_html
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
    "⟨bow⟩": "begins a word",
    "⟨eow⟩": "ends a word",
    "⟨shift⟩": "a capital first",
    "⟨caps⟩": "all capitals",
    "⟨0x..⟩": "one byte",
}
_CONVENTIONS = {
    "##": ("##", "continues a word. Decoding drops it and glues the piece to the one before."),
    "▁": ("▁", "is a space. Some add one before the first word. Decoding makes it a space again."),
    "Ġ": (
        "Ġ",
        "is a space: every byte has a letter, so Ċ is a line feed and Ã© is é. "
        "Decoding maps the letters back to bytes.",
    ),
    "<0x..>": ("<0xF0>", "is one raw byte of UTF-8. Decoding joins the bytes into a character."),
    "</w>": ("</w>", "ends a word. Decoding makes it a space."),
}
_GAPS_SEARCHED = 2_000


def legend_html(split: Split) -> str:
    return _marker_keys(split.engine.piece_markers, split.text.isascii()) + style_legend_html(split)


@lru_cache(maxsize=64)
def _marker_keys(markers: tuple[str, ...], is_ascii: bool) -> str:
    if "Ġ" in markers and not is_ascii:
        markers += ("Ã¤",)
    return "".join(
        f'<span class="tv-key tv-marker-key">{marker_html(marker)} '
        f"{_MARKER_MEANINGS[marker]}</span>"
        for marker in markers
        if marker in _MARKER_MEANINGS
    )


def conventions_html(titles: Sequence[str], splits: Sequence[Split]) -> str:
    """Explains each marker in use: who writes it, what it marks, and how decoding undoes it."""
    lines = []
    for marker, (sample, meaning) in _CONVENTIONS.items():
        pairs = zip(titles, splits, strict=True)
        if users := [title for title, split in pairs if marker in split.engine.piece_markers]:
            lines.append(
                f"<dt>{marker_html(sample)}</dt>"
                f"<dd>{escape(meaning)} <small>{escape(listing(users))}</small></dd>"
            )
    return f'<dl class="tv-conventions">{"".join(lines)}</dl>' if lines else ""


def style_legend_html(*splits: Split, badges: bool = True) -> str:
    flags = 0
    for split in splits:
        flags |= int(np.bitwise_or.reduce(split.spans.flags, initial=0))
    used = {
        "shared": badges and (flags & SHARED or any(map(_splits_a_character, splits))),
        "special": flags & SPECIAL,
        "unknown": flags & UNKNOWN,
        "inserted": flags & INSERTED,
        "dropped": any(not split.engine.lossless and _loses_text(split) for split in splits),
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
