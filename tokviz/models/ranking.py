"""Takes the same traffic in each model's own tokens, and ranks the models by what it costs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, TypeVar

from tokviz.models.limits import Overflow
from tokviz.models.listing import Model, models
from tokviz.models.prices import Call, Tariff, is_priced

Traffic = Sequence[tuple[Decimal, Call]]
"""Each size of call, with the number of such calls."""


class Change(NamedTuple):
    """The two parts add up to the whole difference in cost."""

    from_tokens: Decimal
    from_price: Decimal

    @property
    def total(self) -> Decimal:
        return self.from_tokens + self.from_price


@dataclass(frozen=True)
class Quote:
    model: Model
    tariff: Tariff
    cases: Sequence[Traffic]
    """There is one case for a count that is known, and more for a range."""

    @cached_property
    def costs(self) -> list[Decimal]:
        """The cheapest case comes first."""
        return sorted(cost_of(case, self.tariff) for case in self.cases)

    @property
    def cost(self) -> Decimal:
        """A range stands at its middle."""
        return (self.costs[0] + self.costs[-1]) / 2

    @cached_property
    def overflow(self) -> Overflow | None:
        """This is the limit that some call is over, in any of the cases."""
        calls = (call for case in self.cases for _, call in case)
        sizes = ((each.longest_input or each.input, each.reserved or each.output) for each in calls)
        found = (self.tariff.limits.overflow(*size) for size in sizes)
        return max(filter(None, found), key=lambda each: each.excess, default=None)

    def change_from(self, current: "Quote") -> Change:
        """The price's part is what the current model's tokens would cost at this model's prices."""
        at_new_prices = Quote(self.model, self.tariff, current.cases).cost
        return Change(self.cost - at_new_prices, at_new_prices - current.cost)


_Q = TypeVar("_Q", bound=Quote)


def cost_of(traffic: Traffic, tariff: Tariff) -> Decimal:
    return sum((count * tariff.cost(call) for count, call in traffic), Decimal(0))


def candidates(*chosen: Model, for_embeddings: bool = False) -> list[Model]:
    """Lists the priced models that could take the same work, with the chosen ones among them."""
    found = [
        model
        for model in models().values()
        if (model.framing.format == "bare" if for_embeddings else model.is_ranked)
        and is_priced(model)
    ]
    return list({model.key: model for model in (*found, *chosen)}.values())


def ranked(quotes: Iterable[_Q]) -> list[_Q]:
    """The cheapest comes first, and those that the traffic does not fit come last."""
    return sorted(quotes, key=lambda each: (each.overflow is not None, each.cost, each.model.title))
