"""Takes a split, and returns the HTML of its views, with the user's text escaped.

A view is a list of parts, one element each, so that the browser can replace only those that change.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape

from tokviz.render.cells import COLOURS, Cell, cells, dropped_cells, to_text
from tokviz.render.invisibles import as_plain_text, runs
from tokviz.tokenizers.spans import INSERTED, SHARED, SPECIAL, UNKNOWN
from tokviz.tokenizers.split import Split, Token, kind_of

# An unknown token or a "word" can span a megabyte, so all views but the text cut it short.
_SHOWN_CHARS = 120
_SHOWN_BYTES = 48

_FLAG_CLASSES = {
    SPECIAL: " tv-special",
    UNKNOWN: " tv-unknown",
    INSERTED: " tv-inserted",
}
_CLASSES = [
    "".join(name for flag, name in _FLAG_CLASSES.items() if flags & flag) for flags in range(16)
]
_RUN_MARKUP = {
    "text": "{}",
    "space": '<span class="tv-space">{}</span>',
    "tab": '<span class="tv-tab">{}</span>',
    "newline": '<span class="tv-newline">{}</span>',
    "label": '<span class="tv-label">{}</span>',
}
_MARKER_PATTERNS = {"##": "^##(?=.)", "<0x..>": "^<0x[0-9A-F]{2}>$", "⟨0x..⟩": "⟨0x[0-9A-F]{2}⟩"}
_CONVENTIONS = {
    "##": "continues",
    "</": "continues",
    "▁": "word-start",
    "<0": "raw-byte",
    "⟨0": "raw-byte",
    "⟨": "named",
}
_SPACED_WORD = re.compile(r" \S{1,24}")
_COLUMNS = ("#", "Id", "Piece", "Text", "Span", "Kind")

TABLE_HEAD = '<div class="tv-row tv-head" role="row">{}</div>'.format(
    "".join(f'<span role="columnheader">{column}</span>' for column in _COLUMNS)
)


def text_html(text: str, *, reveal: bool) -> str:
    if not reveal and text.isascii() and text.isprintable():
        return escape(text, quote=False)
    return "".join(
        _RUN_MARKUP[kind].format(escape(part)) for kind, part in runs(text, reveal=reveal)
    )


def line_html(text: str, *, reveal: bool = True, limit: int = _SHOWN_CHARS) -> str:
    """Draws a text on one line, and cuts it short after `limit` characters."""
    shortened = text if len(text) <= limit else text[:limit] + "…"
    return text_html(shortened, reveal=reveal).replace("\n", "")


def coloured_text(
    split: Split, start: int, end: int, *, reveal: bool, titles: bool = False
) -> list[str]:
    tokens = split.touching(start, end)
    has_flags = any(split.spans.flags.data[tokens.start : tokens.stop])
    if start < end and not (titles or has_flags) and split.data[start:end].isascii():
        return _plain_parts(split, tokens, start, end, reveal)
    return [_cell_html(split, cell, reveal, titles) for cell in cells(split, start, end)]


def _plain_parts(split: Split, tokens: range, start: int, end: int, reveal: bool) -> list[str]:
    """Each key draws its whole line again, so the usual line, a token to a cell, is drawn here."""
    text, position, parts = split.data[start:end].decode(), start, []
    window = slice(tokens.start, tokens.stop)
    starts, ends = split.spans.starts[window].tolist(), split.spans.ends[window].tolist()

    def dropped_up_to(stop: int) -> list[str]:
        return [_cell_html(split, cell, reveal) for cell in dropped_cells(split, position, stop)]

    for index, left, right in zip(tokens, starts, ends, strict=True):
        if left > position:
            parts += dropped_up_to(left)
        word = text[left - start if left > start else 0 : right - start]
        draw = _cached_content if right - left <= _SHOWN_BYTES else _content
        classes, content = draw(word, reveal)
        parts.append(
            f'<span class="tv-t tv-c{index % COLOURS}{classes}" data-t="{index}">{content}</span>'
        )
        position = right
    return parts + dropped_up_to(end) if position < end else parts


def _cell_html(split: Split, cell: Cell, reveal: bool, titles: bool = False) -> str:
    if cell.role == "separator":
        return f"<span>{text_html(cell.text, reveal=reveal)}</span>"
    if cell.role == "lost":
        return lost_html(cell.text)
    kinds, attributes = cell_styling(split, cell)
    if titles:
        attributes += f' title="{escape(_title(split, cell))}"'
    draw = _cached_content if len(cell.text) <= _SHOWN_BYTES else _content
    classes, content = draw(cell.text, reveal and cell.role == "token")
    return (
        f'<span class="tv-t tv-c{cell.first % COLOURS}{kinds}{classes}" data-t="{cell.first}"'
        f"{attributes}>{content}</span>"
    )


def _content(text: str, reveal: bool) -> tuple[str, str]:
    """Returns the class that a cell's text needs, and the text as HTML."""
    content = text_html(text, reveal=reveal)
    # A line would break after the space, leaving a sliver that looks like another token.
    return (" tv-word", f"<wbr>{content}") if _SPACED_WORD.fullmatch(text) else ("", content)


_cached_content = lru_cache(maxsize=50_000)(_content)


def lost_html(text: str) -> str:
    return f'<del class="tv-lost" title="Dropped: in no token">{text_html(text, reveal=True)}</del>'


def cell_styling(split: Split, cell: Cell) -> tuple[str, str]:
    """Returns the CSS classes for the kinds of a cell's tokens, and the attributes of its badge."""
    flags = split.spans.flags.data
    kinds, attributes = flags[cell.first], ""
    if cell.size > 1:
        for index in range(cell.first, cell.first + cell.size):
            kinds |= flags[index]
        kinds &= SPECIAL | UNKNOWN
        attributes = f' data-n="{cell.size}" style="--n:{cell.size}"'
    return _CLASSES[kinds] + (" tv-partial" if cell.partly_lost else ""), attributes


def _title(split: Split, cell: Cell) -> str:
    """Chat draws thousands of these at each key, so no `Token` is made for them."""
    spans, lines = split.spans, []
    for index in range(cell.first, cell.first + min(cell.size, 32)):
        token_id = spans.ids.data[index]
        lines.append(
            f"{token_id if token_id >= 0 and split.engine.has_ids else 'No published id'}  "
            f"{_plain_piece(split.piece(token_id)[:_SHOWN_CHARS])}  "
            f"bytes {spans.starts.data[index]}–{spans.ends.data[index]}  "
            f"{kind_label(spans.flags.data[index])}"
        )
    return "\n".join(lines)


_plain_piece = lru_cache(maxsize=50_000)(as_plain_text)


def id_label(split: Split, token_id: int) -> str:
    return str(token_id) if split.engine.has_ids else "–"


def id_chips(split: Split, first: int, stop: int) -> list[str]:
    return _chips(split, first, [id_label(split, i) for i in split.spans.ids[first:stop].tolist()])


def piece_chips(split: Split, first: int, stop: int) -> list[str]:
    return _chips(split, first, [piece_html(split, index) for index in range(first, stop)])


def byte_chips(split: Split, first: int, stop: int) -> list[str]:
    return _chips(split, first, [hex_bytes(split, t) or "∅" for t in split.tokens(first, stop)])


def _chips(split: Split, first: int, contents: list[str]) -> list[str]:
    flags = split.spans.flags.data
    return [
        f'<span class="tv-t tv-c{index % COLOURS}{_CLASSES[flags[index]]}" data-t="{index}">'
        f"{content}</span> "
        for index, content in enumerate(contents, start=first)
    ]


def table_rows(split: Split, first: int, stop: int) -> list[str]:
    flags = split.spans.flags.data
    rows = []
    for index, token in enumerate(split.tokens(first, stop), start=first):
        colour = f"tv-t tv-c{index % COLOURS}{_CLASSES[flags[index]]}"
        values = (
            index + 1,
            id_label(split, token.id),
            f'<span class="{colour}">{piece_html(split, index)}</span>',
            f"<bdi>{line_html(source_text(split, token))}</bdi>",
            f"{token.start}–{token.end}",
            kind_label(flags[index]),
        )
        row = "".join(f'<span role="cell">{value}</span>' for value in values)
        rows.append(f'<div class="tv-row" role="row" data-t="{index}">{row}</div>')
    return rows


TOKEN_VIEWS: dict[str, Callable[[Split, int, int], list[str]]] = {
    "pieces": piece_chips,
    "ids": id_chips,
    "bytes": byte_chips,
    "table": table_rows,
}


def piece_html(split: Split, index: int) -> str:
    piece = split.piece(split.spans.ids.data[index])
    is_plain = not split.spans.flags.data[index] & (SPECIAL | UNKNOWN)
    return marked_piece(piece[: _SHOWN_CHARS + 1], split.engine.piece_markers if is_plain else ())


def marker_html(marker: str) -> str:
    convention = _CONVENTIONS.get(marker[:2]) or _CONVENTIONS.get(marker[:1], "byte-letter")
    return f'<b class="tv-marker tv-{convention}">{escape(marker)}</b>'


@lru_cache(maxsize=8192)
def marked_piece(piece: str, markers: tuple[str, ...]) -> str:
    if not markers:
        return line_html(piece)
    options = "|".join(_MARKER_PATTERNS.get(marker, re.escape(marker)) for marker in markers)
    parts = re.split(f"((?:{options})+)", piece)
    return "".join(
        marker_html(part) if index % 2 else line_html(part) for index, part in enumerate(parts)
    )


def source_text(split: Split, token: Token) -> str:
    return to_text(split.data[token.start : min(token.end, token.start + 4 * _SHOWN_CHARS + 4)])


def hex_bytes(split: Split, token: Token) -> str:
    shown = split.data[token.start : min(token.end, token.start + _SHOWN_BYTES)]
    return shown.hex(" ").upper() + (" …" if token.end - token.start > _SHOWN_BYTES else "")


@cache
def kind_label(flags: int) -> str:
    kind = kind_of(flags)
    marks = {kind: kind != "text", "inserted": flags & INSERTED, "shared": flags & SHARED}
    return ", ".join(mark for mark, applies in marks.items() if applies) or "text"
