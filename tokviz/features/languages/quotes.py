"""Wording for a model's bill, which is one figure or a range over proxies."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import TypeVar

from tokviz._wording import dollars, joined, percent
from tokviz.features.languages.bill import Quote
from tokviz.features.languages.study import Scene

_N = TypeVar("_N", Decimal, float)


def span(values: Iterable[_N], show: Callable[[_N], str]) -> str:
    """From the first to the last, which are those of a quote's cheapest bill and its dearest."""
    ordered = list(values)
    return " to ".join(dict.fromkeys([show(ordered[0]), show(ordered[-1])]))


def amounts(values: Iterable[Decimal], like: Quote) -> str:
    return span(values, lambda value: dollars(value, like.bills[-1].total))


def total(quote: Quote) -> str:
    return amounts((bill.total for bill in quote.bills), quote)


def surcharge(quote: Quote) -> str:
    return amounts((bill.total - bill.baseline for bill in quote.bills), quote)


def surcharge_share(quote: Quote) -> str:
    if not quote.bills[0].baseline:
        return "–"
    shares = (float(bill.total / bill.baseline - 1) for bill in quote.bills)
    return span(shares, lambda share: ("+" if share >= 0 else "−") + percent(abs(share)))


def proxy_note(scene: Scene, quotes: Sequence[Quote]) -> str:
    used = {bill.tokenizer for quote in quotes for bill in quote.bills}
    titles = [scene.study.title_of(name) for name in quotes[0].model.tokenizers if name in used]
    return (
        f"The range is over the tokenizers of {joined(titles)} as proxies, "
        "and the real figure may lie outside it."
    )
