"""Draws a vocabulary's symbols as HTML, with markers kept but bytes decoded to their letters."""

import re
from dataclasses import dataclass
from html import escape

from tokviz.render.cells import COLOURS, Cell, to_text
from tokviz.render.invisibles import as_plain_text
from tokviz.render.markup import cell_styling, line_html, marked_piece, marker_html
from tokviz.tokenizers.byte_spelling import spell, unspell
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.split import Split

_BLANK_OR_STRAY = re.compile("([ \n\t\r]+|[\udc80-\udcff])")
_SHOWN_CHARS = 60


@dataclass(frozen=True)
class Speller:
    markers: tuple[str, ...]
    byte_level: bool

    @classmethod
    def of(cls, engine: Engine) -> "Speller":
        return cls(engine.piece_markers, engine.workings.byte_level)

    def html(self, symbol: str, limit: int = _SHOWN_CHARS) -> str:
        text = to_text(unspell(symbol[: 4 * limit + 4])) if self.byte_level else symbol
        text = text if len(text) <= limit else text[:limit] + "…"
        if not self.byte_level:
            return marked_piece(text, self.markers)
        return "".join(_byte_level_part(part) for part in _BLANK_OR_STRAY.split(text))

    def quoted(self, symbol: str) -> str:
        """Draws a symbol short enough to stand in a sentence."""
        return f'<bdi class="tv-symbol">{self.html(symbol, 24)}</bdi>'


def _byte_level_part(part: str) -> str:
    if not _BLANK_OR_STRAY.fullmatch(part):
        return line_html(part)
    raw = part.encode(errors="surrogateescape")
    return (
        marker_html(spell(raw)) if raw.isascii() else f'<b class="tv-byte">{raw.hex().upper()}</b>'
    )


def token_chips(split: Split, tokens: range, *, with_ids: bool = False) -> list[str]:
    speller = Speller.of(split.engine)
    chips = []
    for index, token in enumerate(split.tokens(tokens.start, tokens.stop), start=tokens.start):
        is_plain = token.kind == "text"
        content = speller.html(token.piece) if is_plain else line_html(token.piece)
        classes, _ = cell_styling(split, Cell("token", "", index, 1))
        spelled = as_plain_text(token.piece[:_SHOWN_CHARS])
        number = f"<small>{token.id}</small>" if with_ids else ""
        chips.append(
            f'<span class="tv-t tv-c{index % COLOURS}{classes}" data-t="{index}" '
            f'title="{escape(spelled)}, id {token.id}">'
            f"<bdi>{content}</bdi>{number}</span>"
        )
    return chips
