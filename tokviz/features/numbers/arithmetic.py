"""From two numbers to their sum or product in columns, with carries and misaligned tokens."""

from collections.abc import Sequence
from typing import Literal

from tokviz._wording import joined, plural
from tokviz.features.numbers.places import Column, Placed, counts_only, here, titles_where
from tokviz.features.numbers.tables import notes_html, number_html
from tokviz.render.panel import Panel

Operation = Literal["sum", "product"]


def carries(first: int, second: int, operation: Operation) -> dict[int, int]:
    """What is carried into each place. A product's column sums its place's digit products.

    >>> carries(58, 67, "sum")
    {1: 1, 2: 1}
    """
    a, b = ([int(digit) for digit in reversed(str(number))] for number in (first, second))
    columns = [0] * (len(a) + len(b))
    if operation == "sum":
        for place, digit in (*enumerate(a), *enumerate(b)):
            columns[place] += digit
    else:
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                columns[i + j] += x * y
    carried, carry = {}, 0
    for place, column in enumerate(columns, start=1):
        if carry := (column + carry) // 10:
            carried[place] = carry
    return carried


def mismatches(rows: Sequence[Placed]) -> set[int]:
    """The places at which one row's token ends while another's runs on."""
    cuts = set().union(*(row.cuts for row in rows))
    return {c for c in cuts for row in rows if c < len(row.notation.places) and c not in row.cuts}


def sum_panel(
    columns: Sequence[Column], first: int, second: int, operation: Operation, *, commas: bool
) -> Panel:
    result, sign = (first + second, "+") if operation == "sum" else (first * second, "×")
    texts = [f"{number:,}" if commas else str(number) for number in (first, second, result)]
    digits = len(str(max(first, second, result)))
    carried = {place: str(carry) for place, carry in carries(first, second, operation).items()}
    is_crowded = any(len(carry) > 2 for carry in carried.values())
    carry_look = "tv-carries tv-crowded" if is_crowded else "tv-carries"
    cards, faults = [], {}
    for column in columns:
        rows = [column.place(text) for text in texts]
        is_unknown = any(row.is_unknown for row in rows)
        is_judged = column.engine.has_ids and not is_unknown
        wrong = faults[column.key] = mismatches(rows) if is_judged else set()
        lines = [number_html(row, mismatched=wrong) for row in rows]
        verdict = f"Out of line at {plural(len(wrong), 'place')}" if wrong else "The tokens line up"
        if not column.engine.has_ids:
            verdict = f"{joined([str(len(row.token_places)) for row in rows])} tokens"
        verdict = "Some digits are unknown to it" if is_unknown else verdict
        cards.append(
            f"<figure><figcaption>{column.heading_html}</figcaption><div>"
            f"<p>{notes_html(carried, digits, carry_look)}</p><p>{lines[0]}</p>"
            f"<p><b>{sign}</b>{lines[1]}</p><p>{lines[2]}</p>"
            f"<p>{notes_html(dict.fromkeys(wrong, '▲'), digits, 'tv-faults')}</p></div>"
            f'<p class="{"tv-unable" if wrong or is_unknown else ""}">{verdict}</p></figure>'
        )
    failing = titles_where(columns, lambda column: faults[column.key])
    finding = (
        f"Under {failing}, the {operation}’s tokens do not line up"
        if failing
        else counts_only(columns) or f"No token {here(columns)} is out of line"
    )
    basis = "Small figures are carries. At a ▲, one row’s token ends and another’s runs on."
    if operation == "product":
        basis += " A column adds up all the digit products of its place."
    return Panel(finding, basis, html=f'<div class="tv-sums">{"".join(cards)}</div>')
