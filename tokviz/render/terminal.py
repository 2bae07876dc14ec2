"""Writes a split as terminal text, with control characters labelled so that they cannot act.

A text may have millions of cells, so they are handled as columns, and equal ones are written once.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import pairwise

import numpy as np

from tokviz.render.blocks import text_block_edges
from tokviz.render.cells import (
    COLOURS,
    CellColumns,
    cell_columns,
    dropped_cells,
    plain_spaces,
    to_text,
)
from tokviz.render.invisibles import as_plain_text
from tokviz.tokenizers.spans import SPECIAL, UNKNOWN, Integers, Mask
from tokviz.tokenizers.split import Split

# Each style is black text on the xterm colour nearest to one of the page's palette.
TOKEN_STYLES = [f"38;5;16;48;5;{colour}" for colour in (153, 222, 158, 218, 229, 183)]
_STYLES = [
    # Every other token is underlined, so that colour is not the only boundary.
    *(style + (";4" if index % 2 else "") for index, style in enumerate(TOKEN_STYLES)),
    "38;5;231;48;5;124",
    "1;7",
    "",
]
_UNKNOWN, _SPECIAL, _UNSTYLED = range(COLOURS, len(_STYLES))
_ROLE_STYLES = {"lost": "2;9", "inserted": "2;7"}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_BAR, _RESET = "│", "\x1b[0m"
_CHUNK_BYTES = 65_536
_REMEMBERED_TEXTS = 200_000
_NEVER_IN_UTF8 = 0xFF


def terminal_chunks(split: Split, *, colour: bool) -> Iterator[str]:
    """Without colour, a bar stands between tokens."""
    leads = ("" if colour else _BAR, "\n", "")
    openings = np.array(
        [[_opening(lead, style, colour) for style in range(len(_STYLES))] for lead in leads], object
    )
    closing = cache(partial(_closing, colour=colour))
    labelled = lru_cache(_REMEMBERED_TEXTS)(lambda raw: as_plain_text(to_text(raw)))
    is_empty = True
    for blocks in _chunks_of_blocks(split):
        columns = cell_columns(split, blocks)
        if not len(columns.starts):
            continue
        styles = _styles(split, columns)
        lead = _begins_line(split.data, columns.starts).astype(int)
        if is_empty:
            lead[0], is_empty = 2, False
        parts = [""] * (3 * len(styles))
        parts[0::3] = openings[lead, styles].tolist()
        parts[1::3] = _texts(split, columns, labelled, colour)
        parts[2::3] = map(closing, (columns.sizes * len(_STYLES) + styles).tolist())
        yield "".join(parts)
    if not is_empty:
        yield "\n"


def marked(role: str, text: str) -> str:
    return {"lost": f"[-{text}-]", "inserted": f"[+{text}+]"}.get(role, text)


def _chunks_of_blocks(split: Split) -> Iterator[Integers]:
    edges = text_block_edges(split)
    # An empty text is one chunk, since it may still have special tokens around it.
    firsts = edges.searchsorted(np.arange(0, len(split.data) or 1, _CHUNK_BYTES)).tolist()
    for first, last in pairwise([*firsts, len(edges) - 1]):
        if first < last or not split.data:
            yield edges[first : last + 1]


def _begins_line(data: bytes, starts: Integers) -> Mask:
    """Tokens that were inserted after the text stay on its last line."""
    found: Mask = (starts > 0) & (starts < len(data)) & (np.diff(starts, prepend=-1) != 0)
    found[found] = np.frombuffer(data, np.uint8)[starts[found] - 1] == ord("\n")
    return found


def _styles(split: Split, columns: CellColumns) -> Integers:
    """Returns each cell's index into `_STYLES`."""
    firsts, stops = columns.firsts, columns.firsts + columns.sizes
    styles, base = firsts % COLOURS, firsts.min()
    flags = split.spans.flags[base : stops.max()]
    for flag, style in ((SPECIAL, _SPECIAL), (UNKNOWN, _UNKNOWN)):
        if len(flagged := (flags & flag).nonzero()[0] + base):
            styles[flagged.searchsorted(firsts) < flagged.searchsorted(stops)] = style
    styles[(columns.sizes == 0) | (columns.starts == columns.ends)] = _UNSTYLED
    return styles


def _opening(lead: str, style: int, colour: bool) -> str:
    code = f"\x1b[{_STYLES[style]}m" if colour and style != _UNSTYLED else ""
    return lead + code + ("[?" if style == _UNKNOWN else "")


def _closing(size_and_style: int, colour: bool) -> str:
    size, style = divmod(size_and_style, len(_STYLES))
    count = str(size).translate(_SUPERSCRIPTS) if size > 1 else ""
    code = _RESET if colour and style != _UNSTYLED else ""
    return ("?]" if style == _UNKNOWN else "") + count + code


def _texts(
    split: Split, columns: CellColumns, labelled: Callable[[bytes], str], colour: bool
) -> list[str]:
    """Inserted tokens and dropped text come with their styles."""
    starts, ends, firsts, sizes = columns
    widths = ends - starts
    octets = np.frombuffer(split.data, np.uint8)[starts[0] : ends.max()]
    # One split is several times as fast as a slice for each cell.
    divided = np.insert(octets, widths.cumsum()[:-1], _NEVER_IN_UTF8).tobytes()
    texts = list(map(labelled, divided.split(bytes([_NEVER_IN_UTF8]))))
    for index in (widths == 0).nonzero()[0].tolist():
        piece = split.piece(int(split.spans.ids[firsts[index]]))
        texts[index] = _in_role("inserted", piece, colour)
    dropped = ((sizes == 0) & ~plain_spaces(split, columns)).nonzero()[0]
    ranges = (column.tolist() for column in (dropped, starts[dropped], ends[dropped]))
    for index, start, end in zip(*ranges, strict=True):
        runs = (_in_role(run.role, run.text, colour) for run in dropped_cells(split, start, end))
        texts[index] = ("" if colour else _BAR).join(runs)
    return texts


def _in_role(role: str, text: str, colour: bool) -> str:
    text = marked(role, as_plain_text(text, reveal=role == "lost"))
    return f"\x1b[{_ROLE_STYLES[role]}m{text}{_RESET}" if colour and role in _ROLE_STYLES else text
