"""From written numbers to HTML: their tokens in fixed columns, so that places line up."""

from collections.abc import Container, Mapping, Sequence
from html import escape

from tokviz._wording import plural
from tokviz.errors import brief
from tokviz.features.numbers.places import (
    Column,
    Placed,
    counts_only,
    here,
    read_places,
    titles_where,
)
from tokviz.render.cells import COLOURS, Cell, cells
from tokviz.render.markup import cell_styling, line_html
from tokviz.render.panel import Panel

_GAP = '<i class="tv-thousand">{}</i>'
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
_EXTRA = " “+1” is a token for a space or marker alone."
_UNKNOWN = " “?” is unknown text."


def _opens_group(place: int | None, digits: int) -> bool:
    """Whether a thousands gap lies to the left of this place."""
    return place is not None and place % 3 == 2 and place < digits - 1


def _slots(number: Placed, mismatched: Container[int]) -> list[tuple[str, str]]:
    """The HTML of each character and of any gap before it. A separator takes the gap's place."""
    text, places = number.split.text[number.lead :], number.notation.places
    slots = []
    for index, char in enumerate(text):
        place, shown = places.get(index), line_html(char, reveal=False)
        if place is None and {index - 1, index + 1} <= places.keys():
            slots.append(("", _GAP.format(shown)))
            continue
        has_gap = _opens_group(place, len(places)) and not number.notation.is_grouped
        look = ' class="tv-mismatch"' if place in mismatched else ""
        slots.append((_GAP.format("") if has_gap else "", f"<i{look}>{shown}</i>"))
    return slots


def number_html(number: Placed, tail: int = 0, mismatched: Container[int] = ()) -> str:
    """`tail` is the most characters that any number of the column has after its ones."""
    split, slots, position, parts = number.split, _slots(number, mismatched), -number.lead, []
    colour, uncut = 0, Cell("separator", split.text)
    for cell in cells(split, 0, len(split.data)) if split.engine.has_ids else [uncut]:
        if cell.role == "inserted":
            continue
        first, position = max(position, 0), position + len(cell.text)
        if not (own := slots[first:position]):
            continue
        # A gap between two tokens belongs to neither. One inside a token shows it cutting across.
        inner = own[0][1] + "".join(gap + char for gap, char in own[1:])
        if cell.role == "token":
            classes, badge = cell_styling(split, cell)
            ids = ", ".join(map(str, split.spans.ids[cell.first : cell.first + cell.size].tolist()))
            look = f'class="tv-t tv-c{colour % COLOURS}{classes}"{badge}'
            inner = f'<span {look} title="Id {ids}">{inner}</span>'
            colour += 1
        elif cell.role == "lost":
            inner = f'<del class="tv-lost">{inner}</del>'
        parts.append(own[0][0] + inner)
    padding = tail - number.notation.tail if number.notation.places else 0
    return f'<span class="tv-number" style="--tail:{padding}">{"".join(parts)}</span>'


def notes_html(marks: Mapping[int, str], digits: int, look: str) -> str:
    """A row of small marks, each in the column of its place."""
    slots = (
        (_GAP.format("") if _opens_group(place, digits) else "")
        + f"<i>{escape(marks.get(place, ''))}</i>"
        for place in reversed(range(digits))
    )
    return f'<span class="tv-number {look}">{"".join(slots)}</span>'


def _count_html(number: Placed) -> str:
    count = len(number.token_places)
    mark, fault = ("✕", ", cutting across thousands") if number.cuts_across else ("", "")
    extra = f"<small>+{number.extra}</small>" if number.extra else ""
    content = f"<b>{count}</b>{extra} <em>{'?' if number.is_unknown else mark}</em>"
    return f'<span class="tv-count" title="{plural(count, "token")}{fault}">{content}</span>'


def _table(columns: Sequence[Column], groups: Mapping[str, Sequence[str]]) -> tuple[str, str]:
    """A row for each number and a column for each tokenizer, and the key to the table's marks."""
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
            rows.append(f"<tr>{head if is_labelled and not row else ''}{cells}</tr>")
    heads = "".join(f'<th scope="col">{column.heading_html}</th>' for column in columns)
    corner, look = ("<td></td>", "tv-digits tv-dense") if is_labelled else ("", "tv-digits")
    head = f"<thead><tr>{corner}{heads}</tr></thead>"
    table = f'<table class="{look}">{head}<tbody>{"".join(rows)}</tbody></table>'
    return table, _KEY + (_EXTRA if has_extra else "") + (_UNKNOWN if has_unknown else "")


def typed_panel(columns: Sequence[Column], numbers: Sequence[str]) -> Panel:
    if not numbers:
        return Panel("Type some numbers, one to a line", "Each is split alone.")
    html, key = _table(columns, {"": numbers})
    worst = max(numbers, key=lambda text: sum(c.place(text).cuts_across for c in columns))
    crossers = titles_where(columns, lambda column: column.place(worst).cuts_across)
    finding = (
        f"Under {crossers}, a token of {brief(worst)} cuts across the thousands"
        if crossers
        else counts_only(columns) or f"No token {here(columns)} cuts across the thousands"
    )
    return Panel(finding, key, html=html)


def formats_panel(columns: Sequence[Column]) -> Panel:
    html, key = _table(columns, FORMATS)
    mended = titles_where(
        columns, lambda c: c.place(_BARE).cuts_across and not c.place(_GROUPED).cuts_across
    )
    finding = (
        f"Commas turn the groups of {mended} into place values"
        if mended
        else counts_only(columns)
        or f"No tokenizer {here(columns)} has groups that commas would mend"
    )
    return Panel(finding, f"{key} A badge counts one digit’s tokens.", html=html)
