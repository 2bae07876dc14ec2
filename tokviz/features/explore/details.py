"""From one token of a split to the HTML of the card that describes it."""

import unicodedata
from html import escape

from tokviz._wording import plural
from tokviz.render import markup
from tokviz.render.blocks import open_view
from tokviz.render.cells import COLOURS, cells, to_text
from tokviz.tokenizers.split import Split, Token

_SHOWN_CODE_POINTS = 16
_SHOWN_SHARERS = 40
_MARKER = "It counts as a token, but has no text of its own. "


def details_html(split: Split, index: int) -> str:
    (token,) = split.tokens(index, index + 1)
    characters, is_fragment = _whole_characters(split.data, token)
    has_ids = split.engine.has_ids
    width = plural(token.end - token.start, "byte")
    facts = {
        "Id": str(token.id) if has_ids else "<small>none is published</small>",
        "Span": f"{token.start:,}–{token.end:,} <small>({width})</small>",
        "Bytes": markup.hex_bytes(split, token) or "none",
        "Code points": _code_points(characters, is_fragment),
    }
    rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items())
    (piece,) = markup.piece_chips(split, index, index + 1)
    origin = (
        "<small>as the vocabulary spells it</small>"
        f'<button type="button" class="tv-link" data-why="{index}">Why this split?</button>'
        if has_ids
        else "<small>as ctok spells it</small>"
    )
    is_marker = not has_ids and token.start == token.end
    explanation = _MARKER if is_marker else _explanation(token)
    return (
        f'<div class="tv-detail-piece"><small>Token {index + 1:,} of {len(split):,}</small>'
        f'<div class="tv-chips">{piece}</div>{origin}</div>'
        f"<dl>{rows}</dl><p>{explanation}{_sharers(split, index, token)}</p>"
    )


def _whole_characters(data: bytes, token: Token) -> tuple[str, bool]:
    """The characters that a token touches, and whether it holds only a part of any."""
    if token.start == token.end:
        return "", False
    start, end = token.start, min(token.end, token.start + 4 * _SHOWN_CODE_POINTS + 4)
    while start > max(0, token.start - 3) and data[start] & 0xC0 == 0x80:
        start -= 1
    limit = min(len(data), end + 3)
    while end < limit and data[end] & 0xC0 == 0x80:
        end += 1
    return to_text(data[start:end]), start < token.start or end > token.end


def _code_points(characters: str, is_fragment: bool) -> str:
    real = [char for char in characters if unicodedata.category(char) != "Cs"]
    points = " ".join(f"U+{ord(char):04X}" for char in real[:_SHOWN_CODE_POINTS])
    if len(real) > _SHOWN_CODE_POINTS:
        points += " …"
    if len(real) == 1:
        points += f" <small>{escape(unicodedata.name(real[0], '').lower())}</small>"
    if not real:
        return "none"
    return f"<small>part of</small> {points}" if is_fragment else points


def _explanation(token: Token) -> str:
    if token.kind == "unknown":
        return "Unknown: the vocabulary cannot spell this text. "
    if token.inserted:
        return "Inserted by the tokenizer: it stands for none of your text. "
    if token.kind == "special":
        return "A special token: a signal to the model, not ordinary text. "
    if token.shared:
        return "Shared: normalizing made several tokens of one character. "
    return ""


def _sharers(split: Split, index: int, token: Token) -> str:
    """A button for each token of the glyph that this one shares."""
    if not split.data or token.inserted:
        return ""
    view = open_view(split, "text")
    # A token can share its first glyph with one neighbour and its last with another.
    for position in (max(0, token.end - 1), min(token.start, view.length - 1)):
        block = view.block_at(position)
        for cell in cells(split, block.start, block.stop):
            if cell.size > 1 and cell.first <= index < cell.first + cell.size:
                first = max(cell.first, index - _SHOWN_SHARERS // 2)
                buttons = "".join(
                    f'<button type="button" class="tv-t tv-c{i % COLOURS}" data-t="{i}" '
                    f'aria-pressed="{str(i == index).lower()}">{i - cell.first + 1}</button>'
                    for i in range(first, min(cell.first + cell.size, first + _SHOWN_SHARERS))
                )
                glyph = markup.line_html(cell.text, reveal=False)
                return (
                    f'<span class="tv-sharers">{cell.size} tokens share <bdi>{glyph}</bdi>: '
                    f"{buttons}</span>"
                )
    return ""
