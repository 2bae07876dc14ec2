"""From a prompt to the Budget view: its model's window, what would be cut, and the price.

The bars are HTML and no chart, since each key redraws them.
"""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from tokviz._wording import dollars, number_ranges, percent, plural
from tokviz.errors import InputError, brief
from tokviz.features.chat.options import Options
from tokviz.models.chat.budget import Budget, budget
from tokviz.models.chat.prompt import Prompt
from tokviz.models.chat.request import Request
from tokviz.models.prices import Rates, Tariff, choose_model, price_source, tariff
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Cell, Markup, table_html
from tokviz.runtime.typed_numbers import MOST_TOKENS, typed_rates

_COLOURS = ("series0", "series1", "series2", "series3", "neutral", "soft")
_USUAL_RESERVE = 500


def default_reserve(request: Request) -> int:
    """The tokens to keep for the reply, unless the user types a number."""
    return _USUAL_RESERVE if request.max_output is None else min(request.max_output, MOST_TOKENS)


class Pricing:
    """The model whose window and prices one column uses, with the user's edits to them."""

    def __init__(self, prompt: Prompt, tokenizer: str, options: Options, column: int) -> None:
        self._prompt, self._options, self._column = prompt, options, column
        self._named = prompt.request.priced_name
        chosen = options.model[column] if column < len(options.model) else ""
        self.model, self._offered = choose_model(tokenizer, chosen, self._named)
        listing = tariff(self.model)
        self._listed = replace(listing, window=listing.window or prompt.format.settings.window)

    def form(self) -> dict[str, Any]:
        """What the page's fields offer, and what stands in for an empty one."""
        rates = self._listed.rates
        listed = rates._asdict() if self.model.prices else {"window": rates.window}
        options = [[model.key, model.title] for model in self._offered]
        return {"options": options, "model": self.model.key, "listed": listed}

    @cached_property
    def _edits(self) -> Rates:
        typed = self._options.typed_prices(self._column, self.model.key)
        return typed_rates(typed, self._prompt.split.engine.name)

    def _reserved(self, window: int | None) -> int:
        if self._options.reserve.strip():
            return self._options.reserved_tokens(window)
        return default_reserve(self._prompt.request)

    def overflow(self) -> list[str]:
        """A warning for the other views, wherever Budget has one."""
        try:
            window = self._edits.window or self._listed.window
            reserved = self._reserved(window)
        except InputError as error:
            return [f"Whether it fits the window is not checked. On Budget: {error}"]
        if not window or len(self._prompt) + reserved <= window:
            return []
        of_model = f" of {self.model.title}" if self.model.prices else ""
        subject = "It"
        if len(self._prompt) <= window:
            subject = f"With {plural(reserved, 'token')} reserved for the reply, it"
        return [
            f"{subject} is over the window{of_model}, {window:,}. Budget shows what would be cut."
        ]

    def panel(self) -> Panel:
        prompt = self._prompt
        prices = self._listed.edited(self._edits)
        reserved = self._reserved(prices.window)
        room = budget(prompt, prices.window, reserved)
        lacks_tools = bool(prompt.request.tools) and not prompt.tool_tokens
        caveats = []
        if self._named and self.model.prices and self._named != self.model.key:
            caveats.append(
                f"The request names {brief(self._named, 60)}, but the window and prices "
                f"here are those of {self.model.title}."
            )
        if any(len(prompt) > start for start in prices.tier_starts):
            caveats.append("A prompt this long is charged at the model’s higher rate.")
        html = self._cost_html(prices, reserved) + _shares_html(room, lacks_tools)
        html += '<p class="tv-basis">A provider may also cap the input or the output by itself.</p>'
        return Panel(_finding(room, prompt), _cut_sentence(room), html=html, caveats=caveats)

    def _cost_html(self, prices: Tariff, reserved: int) -> str:
        calls = self._options.call_count()
        if not self.model.prices and None in (self._edits.input, self._edits.output):
            return '<p class="tv-basis">Type an input and an output price to see the cost.</p>'
        is_listed = self.model.prices and prices.rates[:3] == self._listed.rates[:3]
        source = f"list prices from {price_source()}" if is_listed else "your prices"
        sent, whole = (prices.cost(len(self._prompt), output) for output in (0, reserved))
        tiles = {"The prompt alone": sent, "One call": whole, plural(calls, "call"): whole * calls}
        return tiles_html({name: _small_dollars(amount) for name, amount in tiles.items()}) + (
            f'<p class="tv-basis">At {source}, with no cache, if each reply takes all '
            f"{plural(reserved, 'reserved token')}.</p>"
        )


def _finding(budget: Budget, prompt: Prompt) -> str:
    about = "about " if prompt.format.is_estimate else ""
    if not budget.window:
        return f"{about}{plural(budget.total, 'token')} with the reserved output"
    if budget.excess:
        return f"{about}{plural(budget.excess, 'token')} over the window of {budget.window:,}"
    fits = "what is counted fits" if prompt.uncounted else "fits"
    share = percent(budget.total / budget.window)
    return f"{fits}, in {about}{share} of the window of {budget.window:,}"


def _cut_sentence(budget: Budget) -> str:
    if not budget.window:
        return "Its context window is not known. Type one to see what fits."
    if not budget.excess:
        return f"Nothing is cut, and {budget.window - budget.total:,} more tokens would fit."
    shorten = "Shorten what is left, or reserve less output."
    if budget.cut is None:
        return f"No older turn can be dropped. {shorten}"
    numbers = [index + 1 for index in budget.cut.messages]
    which = f"{'messages' if len(numbers) > 1 else 'message'} {number_ranges(numbers)}"
    needed = budget.cut.remaining + budget.shares["Reserved output"]
    if needed > budget.window:
        return f"Even without {which}, it is {needed - budget.window:,} over. {shorten}"
    return (
        f"Dropping the oldest turns, {which}, cuts {plural(budget.total - needed, 'token')} and "
        f"leaves a prompt of {budget.cut.remaining:,}, which fits."
    )


def _bar(title: str, shares: Mapping[str, int], scale: int, edge: int | None = None) -> str:
    segments = "".join(
        f'<i style="width:{100 * size / scale:.3f}%;--fill:var(--tv-chart-{colour})" '
        f'title="{name}: {size:,}"></i>'
        for (name, size), colour in zip(shares.items(), _COLOURS, strict=True)
        if size
    )
    beyond = f'<u style="left:{100 * edge / scale:.3f}%"></u>' if edge else ""
    return f'<p>{title}</p><div class="tv-budget" aria-hidden="true">{segments}{beyond}</div>'


def _shares_html(budget: Budget, lacks_tools: bool) -> str:
    total, window = budget.total, budget.window
    bars = ""
    if window:
        over = f". The hatched {budget.excess:,} do not fit" if budget.excess else ""
        edge = window if budget.excess else None
        bars = _bar(f"The window: {window:,}{over}", budget.shares, max(total, window), edge)
    if total and (not window or total < window / 2):  # The first bar is then too thin to read.
        bars += _bar(f"This call{', enlarged' if window else ''}: {total:,}", budget.shares, total)
    rows: list[list[Cell]] = [
        [
            Markup(f'<i class="tv-swatch" style="--fill:var(--tv-chart-{colour})"></i>{name}'),
            *(
                ("not counted", "")
                if name == "Tools" and lacks_tools
                else (f"{size:,}", percent(size / total) if total else "")
            ),
        ]
        for (name, size), colour in zip(budget.shares.items(), _COLOURS, strict=True)
    ]
    headings = {"Part": "In the bar’s order", "Tokens": "", "Share": "Of the whole call"}
    return bars + table_html(headings, [*rows, ["Total", f"{total:,}", ""]], foot=True)


def _small_dollars(amount: Decimal) -> str:
    """One call can cost millionths of a dollar."""
    if not 0 < amount < Decimal("0.01"):
        return dollars(amount)
    return f"${Decimal(f'{amount:.3g}'):f}"
