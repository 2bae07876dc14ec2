"""A number's tokens in fixed columns, with a gap at each thousand, so that places line up."""

from collections.abc import Container, Mapping
from html import escape

from tokviz.features.numbers.places import Placed
from tokviz.render.cells import COLOURS, cells
from tokviz.render.markup import cell_styling, line_html

_GAP = '<i class="tv-thousand">{}</i>'


def _opens_group(place: int | None, digits: int) -> bool:
    """Whether a thousands gap lies to the left of this place."""
    return place is not None and place % 3 == 2 and place < digits - 1


def _slots(number: Placed, mismatched: Container[int]) -> list[tuple[str, str]]:
    """For each character, any gap before it, and itself. A separator takes the gap's place."""
    text, places = number.split.text[number.lead :], number.written.places
    slots = []
    for index, char in enumerate(text):
        place, shown = places.get(index), line_html(char, reveal=False)
        if place is None and {index - 1, index + 1} <= places.keys():
            slots.append(("", _GAP.format(shown)))
            continue
        has_gap = _opens_group(place, len(places)) and not number.written.is_grouped
        look = ' class="tv-mismatch"' * (place in mismatched)
        slots.append((_GAP.format("") * has_gap, f"<i{look}>{shown}</i>"))
    return slots


def number_html(number: Placed, tail: int = 0, mismatched: Container[int] = ()) -> str:
    """`tail` is the most characters that any number of the column has after its ones."""
    split, slots, position, parts = number.split, _slots(number, mismatched), -number.lead, []
    colour = 0
    for cell in cells(split, 0, len(split.data)):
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
    padding = tail - number.written.tail if number.written.places else 0
    return f'<span class="tv-number" style="--tail:{padding}">{"".join(parts)}</span>'


def notes_html(marks: Mapping[int, str], digits: int, look: str) -> str:
    """A row of small marks, each in the column of its place."""
    slots = (
        '<i class="tv-thousand"></i>' * _opens_group(place, digits)
        + f"<i>{escape(marks.get(place, ''))}</i>"
        for place in reversed(range(digits))
    )
    return f'<span class="tv-number {look}">{"".join(slots)}</span>'
