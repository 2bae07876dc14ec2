"""The terms that could be added to a tokenizer, and what adding them does."""

from collections.abc import Sequence
from html import escape

from tokviz._wording import percent, plural
from tokviz.analysis.vocabulary.domain import Domain
from tokviz.analysis.vocabulary.extension import Breakage, Extension
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Cell, Markup, Shown, table_html
from tokviz.render.vocabulary.phrases import pieces_html

_LISTED_BREAKAGES = 3


def extension_panel(domain: Domain, title: str, found: Extension, width: int | None) -> Panel:
    if not found.terms:
        basis = (
            "A term is a word of three letters or more that comes at least twice, between spaces."
        )
        return Panel(f"{title} fragments no repeated term of {domain.title}", basis)
    count, saved = len(found.chosen), found.before - found.after
    share = percent(abs(saved) / max(1, found.before))
    tiles = {
        "Held-out tokens": f"{found.before:,} → {found.after:,}",
        "Expected saving": f"{found.expected_saving:,}",
        "Real saving": f"{saved:,}".replace("-", "−"),
        "Added parameters": f"{count * width:,}" if width else f"{count:,} × the width",
    }
    caveats = list(domain.notes)
    if found.changes_decoding and not found.breakages:  # Which would explain it.
        caveats.insert(
            0, "The text no longer decodes as it did: check the spaces and case around new tokens."
        )
    finding = (
        f"Adding {plural(count, 'term')} to {title} {'saves' if saved >= 0 else 'costs'} "
        f"{share} of the tokens"
    )
    row = f"{width:,}" if width else "new"
    return Panel(
        finding if count else f"Tick the terms to add to {title}",
        f"Measured by encoding the held-out part again. Each new token is a row of {row} "
        "parameters, twice if untied, which the model must be trained to use.",
        html=tiles_html(tiles) + _breakages_html(found.breakages) + _terms_html(found),
        caveats=caveats,
    )


def _breakages_html(breakages: Sequence[Breakage]) -> str:
    if not breakages:
        return ""
    longer = sum(each.harm > 0 for each in breakages)
    examples = ", ".join(
        f"{pieces_html(each.before)} → {pieces_html(each.after)}"
        for each in breakages[:_LISTED_BREAKAGES]
    )
    return (
        '<p class="tv-notice" data-tone="warning">An added token is matched inside other '
        "words too. "
        f"That breaks up {plural(len(breakages), 'word')}, of which {longer:,} get longer: "
        f"{examples}{' …' * (len(breakages) > _LISTED_BREAKAGES)}</p>"
    )


def _terms_html(found: Extension) -> str:
    broken: dict[str, list[str]] = {}
    for each in found.breakages:
        broken.setdefault(each.term, []).append(each.word.strip())

    def warning(term: str) -> Cell:
        words = broken.get(term, [])
        more = f" and {len(words) - 1:,} more" * (len(words) > 1)
        return Shown(f"⚠ {words[0]}{more}" if words else "", "tv-flagged")

    rows: list[list[Cell]] = [
        [
            Markup(
                f'<label><input type="checkbox" data-term="{escape(term.text)}"'
                f"{' checked' * (term.text in found.chosen)}> {escape(term.text.strip())}</label>"
            ),
            Markup(pieces_html(term.pieces)),
            f"{term.uses:,}",
            f"{term.saving:,}".replace("-", "−"),
            warning(term.text),
        ]
        for term in found.terms
    ]
    headings = {
        "Term": "Ticked ones are added",
        "As it is cut now": "",
        "Uses": "In the training part",
        "Would save": "Its uses times its tokens less one, less what it adds to other words",
        "Breaks up": "Other words that it is matched inside",
    }
    return f'<div class="tv-words">{table_html(headings, rows)}</div>'
