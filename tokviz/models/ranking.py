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
        limits = self.tariff.limits
        found = (limits.overflow(call.longest_input or call.input, call.output) for call in calls)
        return max(filter(None, found), key=lambda each: each.excess, default=None)

    def change_from(self, current: "Quote") -> Change:
        """The tokens' part is what this model's counts would cost at the current model's prices."""
        at_old_prices = Quote(self.model, current.tariff, self.cases).cost
        return Change(at_old_prices - current.cost, self.cost - at_old_prices)


_Q = TypeVar("_Q", bound=Quote)


def cost_of(traffic: Traffic, tariff: Tariff) -> Decimal:
    return sum((count * tariff.cost(call) for count, call in traffic), Decimal(0))


def candidates(current: Model | None, *, for_embeddings: bool = False) -> list[Model]:
    """Lists the priced models that could take the same work, with the current one among them."""
    found = [
        model
        for model in models().values()
        if (model.framing.format == "bare" if for_embeddings else model.is_ranked)
        and is_priced(model)
    ]
    return found if current is None or current in found else [*found, current]


def ranked(quotes: Iterable[_Q]) -> list[_Q]:
    """The cheapest comes first, and those that the traffic does not fit come last."""
    return sorted(quotes, key=lambda each: (each.overflow is not None, each.cost, each.model.title))
