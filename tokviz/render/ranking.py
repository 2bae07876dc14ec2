"""Takes models' quotes, and returns the cells that every ranking of them has."""

from html import escape
from typing import Literal

from tokviz._wording import signed_dollars, signed_percent
from tokviz.models.ranking import Quote
from tokviz.render.tables import Markup

Standing = Literal["current", "compared", "ranked", "out"]
CHANGE_KEY = (
    "“From price” is the change if your token counts stayed the same, and “From tokens” is what "
    "the other model’s counts add or save."
)


def model_cell(name: str, notes: list[str], standing: Standing) -> Markup:
    mark = {"current": " <b>yours</b>", "compared": " <b>compared</b>"}.get(standing, "")
    under = f"<small>{escape(' '.join(notes))}</small>" if notes else ""
    return Markup(f'<span data-stands="{standing}">{escape(name)}{mark}{under}</span>')


def change_headings(current: Quote) -> dict[str, str]:
    return {
        "Change": f"Against {current.model.title}. A range counts as its middle",
        "From price": "What your model’s tokens would cost at its prices, less what they cost now",
        "From tokens": "What its more or fewer tokens then add or save",
    }


def change_cells(quote: Quote, current: Quote) -> list[str]:
    if quote is current:
        return ["", "", ""]
    change = quote.change_from(current)
    share = signed_percent(float(change.total / current.cost)) if current.cost else "–"
    parts = (change.from_price, change.from_tokens)
    return [share, *(signed_dollars(part, current.cost) for part in parts)]
