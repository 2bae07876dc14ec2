"""A request against its window, and its price. The bars are HTML, since each key redraws them."""

from collections.abc import Mapping
from decimal import Decimal

from tokviz._wording import dollars, number_ranges, percent, plural
from tokviz.features.chat.budget import Budget
from tokviz.render.panel import tiles_html
from tokviz.render.tables import Cell, Markup, table_html

_COLOURS = ("series0", "series1", "series2", "series3", "neutral", "soft")


def budget_finding(budget: Budget, about: str, is_whole: bool) -> str:
    if not budget.window:
        return f"{about}{plural(budget.total, 'token')} with the reserved output"
    if budget.excess:
        return f"{about}{plural(budget.excess, 'token')} over the window of {budget.window:,}"
    share = percent(budget.total / budget.window)
    return (
        f"{'' if is_whole else 'what is counted '}fits, in {about}{share} of the window of "
        f"{budget.window:,}"
    )


def cut_sentence(budget: Budget) -> str:
    if not budget.window:
        return "Its context window is not known. Type one to see what fits."
    if not budget.excess:
        return f"Nothing is cut, and {budget.window - budget.total:,} more tokens would fit."
    shorten = "Shorten what is left, or reserve less output."
    if budget.cut is None:
        return f"No older turn can be dropped. {shorten}"
    numbers = [index + 1 for index in budget.cut.messages]
    which = f"message{'s' * (len(numbers) > 1)} {number_ranges(numbers)}"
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


def budget_html(budget: Budget, cost: str, lacks_tools: bool) -> str:
    total, window = budget.total, budget.window
    bars = ""
    if window:
        over = f". The hatched {budget.excess:,} do not fit" * bool(budget.excess)
        edge = window if budget.excess else None
        bars = _bar(f"The window: {window:,}{over}", budget.shares, max(total, window), edge)
    if total and (not window or total < window / 2):  # Or its parts would be slivers.
        bars += _bar(f"This call{', enlarged' * bool(window)}: {total:,}", budget.shares, total)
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
    return cost + bars + table_html(headings, [*rows, ["Total", f"{total:,}", ""]], foot=True)


def _small_dollars(amount: Decimal) -> str:
    """One call can cost millionths of a dollar."""
    if not 0 < amount < Decimal("0.01"):
        return dollars(amount)
    return f"${Decimal(f'{amount:.3g}'):f}"


def cost_html(sent: Decimal, whole: Decimal, calls: int) -> str:
    tiles = {"The prompt alone": sent, "One call": whole, plural(calls, "call"): whole * calls}
    return tiles_html({name: _small_dollars(amount) for name, amount in tiles.items()})
