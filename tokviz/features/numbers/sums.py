"""Column arithmetic under each tokenizer."""

from collections.abc import Sequence

from tokviz._wording import plural
from tokviz.features.numbers.arithmetic import Operation, carries, mismatches
from tokviz.features.numbers.digits import notes_html, number_html
from tokviz.features.numbers.lineup import Column, those
from tokviz.render.panel import Panel


def sum_panel(
    columns: Sequence[Column], first: int, second: int, operation: Operation, *, commas: bool
) -> Panel:
    result, sign = (first + second, "+") if operation == "sum" else (first * second, "×")
    texts = [f"{number:,}" if commas else str(number) for number in (first, second, result)]
    digits = len(str(max(first, second, result)))
    carried = {place: str(carry) for place, carry in carries(first, second, operation).items()}
    carry_look = "tv-carries" + " tv-crowded" * any(len(carry) > 2 for carry in carried.values())
    cards, faults = [], {}
    for column in columns:
        rows = [column.place(text) for text in texts]
        is_unknown = any(row.is_unknown for row in rows)
        wrong = faults[column.key] = set() if is_unknown else mismatches(rows)
        lines = [number_html(row, mismatched=wrong) for row in rows]
        verdict = f"Out of line at {plural(len(wrong), 'place')}" if wrong else "The tokens line up"
        verdict = "Some digits are unknown to it" if is_unknown else verdict
        cards.append(
            f"<figure><figcaption>{column.heading_html}</figcaption><div>"
            f"<p>{notes_html(carried, digits, carry_look)}</p><p>{lines[0]}</p>"
            f"<p><b>{sign}</b>{lines[1]}</p><p>{lines[2]}</p>"
            f"<p>{notes_html(dict.fromkeys(wrong, '▲'), digits, 'tv-faults')}</p></div>"
            f'<p class="{"tv-unable" * bool(wrong or is_unknown)}">{verdict}</p></figure>'
        )
    failing = those(columns, lambda column: faults[column.key])
    finding = (
        f"Under {failing}, the {operation}’s tokens do not line up"
        if failing
        else "No token here is out of line"
    )
    basis = "Small figures are carries. At a ▲, one row’s token ends and another’s runs on."
    if operation == "product":
        basis += " A column adds up all the digit products of its place."
    return Panel(finding, basis, html=f'<div class="tv-sums">{"".join(cards)}</div>')
