"""Takes models' quotes, and returns the cells that every ranking of them has."""

from html import escape
from typing import Literal

from tokviz._wording import signed_dollars, signed_percent
from tokviz.models.ranking import Quote
from tokviz.render.tables import Markup

Standing = Literal["current", "ranked", "out"]


def model_cell(name: str, notes: list[str], standing: Standing) -> Markup:
    mark = " <b>yours</b>" if standing == "current" else ""
    under = f"<small>{escape(' '.join(notes))}</small>" if notes else ""
    return Markup(f'<span data-stands="{standing}">{escape(name)}{mark}{under}</span>')


def change_headings(current: Quote) -> dict[str, str]:
    return {
        "Change": f"Against {current.model.title}. A range counts as its middle",
        "From tokens": "What its number of tokens would change, at your model’s prices",
        "From price": "What its prices change beyond that",
    }


def change_cells(quote: Quote, current: Quote) -> list[str]:
    if quote is current:
        return ["", "", ""]
    change = quote.change_from(current)
    share = signed_percent(float(change.total / current.cost)) if current.cost else "–"
    return [share, *(signed_dollars(part, current.cost) for part in change)]
