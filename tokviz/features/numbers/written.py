"""Written numbers, a row each, under a column for each tokenizer."""

from collections.abc import Mapping, Sequence
from html import escape

from tokviz._wording import plural
from tokviz.errors import brief
from tokviz.features.numbers.digits import number_html
from tokviz.features.numbers.lineup import Column, those
from tokviz.features.numbers.places import Placed, read_places
from tokviz.render.panel import Panel

_BARE, _GROUPED = "1234567", "1,234,567"
FORMATS = {
    "Commas": (_BARE, _GROUPED),
    "Separators": ("1,000,000", "1.000.000", "10,00,000", "1 000 000"),
    "Decimals": ("9.11", "9.9"),
    "Negative": ("-42",),
    "With a true minus": ("−42",),
    "Dates": ("2024-03-15", "15/03/2024"),
    "Arabic-Indic": ("١٢٣٤٥",),
    "Devanagari": ("१२३४५",),
    "Full-width": ("１２３４５",),
}
_KEY = "Beside each is its count of tokens, with ✕ if one lies across a dotted thousands line."
_EXTRA = " “+1” is a token for a space alone."


def _count_html(number: Placed) -> str:
    verdict = "?" if number.is_unknown else "✕" * number.cuts_across
    extra = f"<small>+{number.extra}</small>" * bool(number.extra)
    title = plural(len(number.held), "token") + ", cutting across thousands" * number.cuts_across
    content = f"<b>{len(number.held)}</b>{extra} <em>{verdict}</em>"
    return f'<span class="tv-count" title="{title}">{content}</span>'


def _table(columns: Sequence[Column], groups: Mapping[str, Sequence[str]]) -> tuple[str, str]:
    """The table, and its key."""
    is_labelled, rows, has_extra, has_unknown = any(groups), [], False, False
    tail = max(read_places(text).tail for texts in groups.values() for text in texts)
    for label, texts in groups.items():
        for row, text in enumerate(texts):
            numbers = [column.place(text) for column in columns]
            has_extra |= any(number.extra for number in numbers)
            has_unknown |= any(number.is_unknown for number in numbers)
            head = f'<th scope="row" rowspan="{len(texts)}">{escape(label)}</th>'
            cells = "".join(
                f"<td><div>{number_html(n, tail)}{_count_html(n)}</div></td>" for n in numbers
            )
            rows.append(f"<tr>{head * (is_labelled and not row)}{cells}</tr>")
    heads = "".join(f'<th scope="col">{column.heading_html}</th>' for column in columns)
    head = f"<thead><tr>{'<td></td>' * is_labelled}{heads}</tr></thead>"
    look = "tv-digits" + " tv-dense" * is_labelled
    table = f'<table class="{look}">{head}<tbody>{"".join(rows)}</tbody></table>'
    return table, _KEY + _EXTRA * has_extra + " “?” is unknown text." * has_unknown


def typed_panel(columns: Sequence[Column], numbers: Sequence[str]) -> Panel:
    if not numbers:
        return Panel("Type some numbers, one to a line", "Each is split alone.")
    html, key = _table(columns, {"": numbers})
    worst = max(numbers, key=lambda text: sum(c.place(text).cuts_across for c in columns))
    crossers = those(columns, lambda column: column.place(worst).cuts_across)
    finding = (
        f"Under {crossers}, a token of {brief(worst)} cuts across the thousands"
        if crossers
        else "No token here cuts across the thousands"
    )
    return Panel(finding, key, html=html)


def formats_panel(columns: Sequence[Column]) -> Panel:
    html, key = _table(columns, FORMATS)
    mended = those(
        columns, lambda c: c.place(_BARE).cuts_across and not c.place(_GROUPED).cuts_across
    )
    finding = (
        f"Commas turn the groups of {mended} into place values"
        if mended
        else "No tokenizer here has groups that commas would mend"
    )
    return Panel(finding, f"{key} A badge counts one digit’s tokens.", html=html)
