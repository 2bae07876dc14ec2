"""Writes a split as terminal text, with control characters labelled so that they cannot act."""

from collections.abc import Iterator

from tokviz.render.blocks import open_view
from tokviz.render.cells import COLOURS, Cell, cells
from tokviz.render.invisibles import as_plain_text
from tokviz.tokenizers.spans import SPECIAL, UNKNOWN
from tokviz.tokenizers.split import Split

# Each style is black text on the xterm colour nearest to one of the page's palette.
TOKEN_STYLES = [f"38;5;16;48;5;{colour}" for colour in (153, 222, 158, 218, 229, 183)]
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def terminal_chunks(split: Split, *, colour: bool) -> Iterator[str]:
    """Without colour, a bar stands between tokens."""
    line_is_empty = True
    for block in open_view(split, "text").blocks_from(0):
        parts = []
        for cell in cells(split, block.start, block.stop):
            text, style = _appearance(split, cell)
            if colour and style:
                text = f"\x1b[{style}m{text}\x1b[0m"
            parts.append(text if colour or line_is_empty else "│" + text)
            line_is_empty = False
        if split.data[block.start : block.stop].endswith(b"\n"):
            parts.append("\n")
            line_is_empty = True
        yield "".join(parts)
    if not line_is_empty:
        yield "\n"


def marked(role: str, text: str) -> str:
    return {"lost": f"[-{text}-]", "inserted": f"[+{text}+]"}.get(role, text)


def _appearance(split: Split, cell: Cell) -> tuple[str, str]:
    text = as_plain_text(cell.text, reveal=cell.role == "lost")
    if cell.role == "separator":
        return text, ""
    if cell.role == "lost":
        return marked(cell.role, text), "2;9"
    if cell.role == "inserted":
        return marked(cell.role, text), "2;7"
    flags = split.spans.flags[cell.first : cell.first + cell.size].tolist()
    count = str(cell.size).translate(_SUPERSCRIPTS) if cell.size > 1 else ""
    if any(flag & UNKNOWN for flag in flags):
        return f"[?{text}?]{count}", "38;5;231;48;5;124"
    if any(flag & SPECIAL for flag in flags):
        return text + count, "1;7"
    # Every other token is underlined, so that colour is not the only boundary.
    return text + count, TOKEN_STYLES[cell.first % COLOURS] + (";4" if cell.first % 2 else "")
