"""The checks, the special tokens, and an encoder's pair format."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from tokviz._wording import plural
from tokviz.features.chat.checks import Check
from tokviz.features.chat.special_tokens import Special
from tokviz.render.cells import COLOURS
from tokviz.render.markup import line_html, marked_piece
from tokviz.render.tables import Cell, Markup, table_html
from tokviz.tokenizers.engine import Engine, ModelInput

DRAWN_POSITIONS = 512
_LISTED_SPECIALS = 300
_VERDICTS = {"found": "⚠ Found", "risk": "△ A risk", "clear": "✓ Clear"}


def checks_html(found: Sequence[Check]) -> str:
    items = "".join(
        f'<div data-verdict="{check.verdict}"><dt>{check.title}'
        f"<b>{_VERDICTS[check.verdict]}</b></dt>"
        f"<dd>{escape(check.message)}</dd></div>"
        for check in found
    )
    return f'<dl class="tv-checks">{items}</dl>'


def specials_html(specials: Sequence[Special], used: Counter[int]) -> str:
    def row(special: Special) -> list[Cell]:
        ids, chip = special.ids, line_html(special.texts[0], limit=40)
        more = f" <small>and {len(ids) - 1:,} more</small>" * (len(ids) > 1)
        uses = sum(used[each] for each in ids)
        return [
            Markup(f'<samp class="tv-t tv-special">{chip}</samp>{more}'),
            Markup(str(ids[0]) + f"<br>to {ids[-1]}" * (len(ids) > 1)),
            special.role,
            f"{uses:,}" if uses else "",
        ]

    headings = {
        "Token": "A numbered family has one row",
        "Id": "Or its first and last",
        "Role": "From the model’s settings, or else the token’s name",
        "Uses": "In this prompt",
    }
    table = table_html(headings, [*map(row, specials[:_LISTED_SPECIALS])])
    rest = sum(len(special.ids) for special in specials[_LISTED_SPECIALS:])
    return (
        f'<div class="tv-specials" tabindex="0">{table}</div>'
        + f"<p>And {rest:,} more.</p>" * bool(rest)
    )


def batch_html(engine: Engine, titles: Sequence[str], batch: Sequence[ModelInput]) -> str:
    specials = set(engine.specials.values())

    def position(index: int, token: int, segment: int, attended: int) -> str:
        look = "tv-inserted" if not attended else "tv-special" if token in specials else ""
        piece = marked_piece(engine.piece(token) or "", () if look else engine.piece_markers)
        chip = f'<span class="tv-t tv-c{index % COLOURS} {look}">{piece}</span>'
        cells = f"{chip}<span>{token}</span><span>{segment}</span><b>{attended}</b>"
        return f'<div data-attended="{attended}">{cells}</div>'

    key = "".join(f"<small>{name}</small>" for name in ("token", "id", "segment", "attention"))
    parts = []
    for title, each in zip(titles, batch, strict=True):
        columns = zip(range(DRAWN_POSITIONS), *each, strict=False)
        real, padding = sum(each.attention), each.attention.count(0)
        size = plural(real, "token") + f", and {padding:,} of padding" * bool(padding)
        size += f". The first {DRAWN_POSITIONS} are drawn" * (len(each.ids) > DRAWN_POSITIONS)
        parts.append(
            f"<p><strong>{escape(title)}:</strong> {size}</p>"
            f'<div class="tv-batch"><div>{key}</div>{"".join(position(*c) for c in columns)}</div>'
        )
    return "".join(parts)
