"""Takes a model and the size of a call, and returns its cost by genai-prices' rates and tiers."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from genai_prices import Usage
from genai_prices.types import ModelInfo, ModelPrice, Tier, TieredPrices

from tokviz._wording import joined
from tokviz.files import price_list
from tokviz.models.limits import Limits
from tokviz.models.listing import Model

_FIELDS = {"input": "input_mtok", "cached": "cache_read_mtok", "output": "output_mtok"}
_BATCH = ("processing", "batch")
_STANDARD = ("auto", "default", "standard", "standard_only")
# A budget holder is told of a change of price that comes within this many days.
_NOTICE_DAYS = 90


class Rates(NamedTuple):
    """Rates are base dollars per million tokens, and the window is tokens. None means unknown."""

    input: float | None = None
    cached: float | None = None
    output: float | None = None
    window: int | None = None


class Call(NamedTuple):
    """The size of one call, in the tokens of the model that it goes to."""

    input: float
    output: float
    prefix: float = 0
    """This much of the input is the same in each call, and is offered to the cache."""
    hit_share: float = 0
    """This share of calls reads the prefix from the cache, and the rest write it."""
    lasts_an_hour: bool = False
    replies: int = 1
    """Each of these takes the whole `output`."""
    longest_input: int | None = None
    """Where a call holds several inputs, the limits hold for the longest."""
    reserved: int | None = None
    """The request asks for this much room for a reply, if that is not `output`."""


_Rate = Decimal | TieredPrices | None


def _base(rate: _Rate) -> float | None:
    return None if rate is None else float(rate.base if isinstance(rate, TieredPrices) else rate)


def _scaled(rate: _Rate, new: Decimal, old: Decimal) -> _Rate:
    if isinstance(rate, TieredPrices):
        tiers = [Tier(tier.start, tier.price * new / old) for tier in rate.tiers]
        return TieredPrices(rate.base * new / old, tiers)
    return rate and rate * new / old


@dataclass(frozen=True)
class Tariff:
    price: ModelPrice
    limits: Limits
    least_cached: int = 0
    service: str = ""
    """The prices are those of this service, such as "batch", and not the standard ones."""
    lacks: str = ""
    """This service was asked for and has no listed prices, so the standard ones are used."""
    notes: tuple[str, ...] = ()
    standard: Rates | None = None
    """These are the rates without the service."""

    @property
    def rates(self) -> Rates:
        prices = {name: _base(getattr(self.price, field)) for name, field in _FIELDS.items()}
        return Rates(**prices, window=self.limits.window)

    def is_known(self, *, for_output: bool = True) -> bool:
        return self.rates.input is not None and (self.rates.output is not None or not for_output)

    @property
    def tier_starts(self) -> list[int]:
        """Past this many input tokens, the whole request is charged at a higher rate."""
        rates = (getattr(self.price, field) for field in _FIELDS.values())
        return sorted({t.start for r in rates if isinstance(r, TieredPrices) for t in r.tiers})

    def edited(self, changes: Rates) -> "Tariff":
        """Applies new standard rates. Tiers, cache writes and a service keep their proportions."""
        listed, prices = self.standard or self.rates, dict(vars(self.price))
        for name, field in _FIELDS.items():
            new, old = getattr(changes, name), getattr(listed, name)
            if new is None:
                continue
            if not old:
                prices[field] = Decimal(str(new))
                continue
            following = [key for key in prices if name == "input" and key.startswith("cache_write")]
            for key in (field, *following):
                prices[key] = _scaled(prices[key], Decimal(str(new)), Decimal(str(old)))
        limits = self.limits
        if changes.window and changes.window != limits.window:
            limits = replace(limits, window=changes.window, max_input=None)
        return replace(self, price=ModelPrice(**prices), limits=limits)

    def has_prices_of(self, other: "Tariff") -> bool:
        return self.rates._replace(window=None) == other.rates._replace(window=None)

    @property
    def cache_write(self) -> float | None:
        return _base(self.price.cache_write_mtok)

    def is_cached(self, call: Call) -> bool:
        return call.prefix > 0 and call.prefix >= self.least_cached

    @cached_property
    def _known_costs(self) -> dict[Call, Decimal]:
        """A ranking asks for the same call several times, and genai-prices is slow to price one."""
        return {}

    def cost(self, call: Call) -> Decimal:
        """Returns dollars, as the average of cache hits and misses."""
        if call not in self._known_costs:
            self._known_costs[call] = self._average_cost(call)
        return self._known_costs[call]

    def _average_cost(self, call: Call) -> Decimal:
        if not self.is_cached(call):
            return self._cost(call)
        hits = Decimal(str(call.hit_share))
        return hits * self._cost(call, "read") + (1 - hits) * self._cost(call, "write")

    def _cost(self, call: Call, caching: Literal["read", "write"] | None = None) -> Decimal:
        cached = {f"cache_{caching}_tokens": call.prefix} if caching else {}
        if caching == "write" and call.lasts_an_hour:
            cached["cache_write_1h_tokens"] = call.prefix
        usage = Usage(input_tokens=call.input, output_tokens=call.output * call.replies, **cached)
        return self.price.calc_price(usage)["total_price"]

    def remarks(self, call: Call) -> list[str]:
        """Explains whatever makes this call's cost differ from its tokens times the base rates."""
        rates, found = self.rates, list(self.notes)
        if self.lacks:
            found.append(f"No {self.lacks} price is listed for it, so the standard one is used.")
        if passed := [start for start in self.tier_starts if call.input > start]:
            found.append(f"Past {passed[-1]:,} input tokens, a call is charged at a higher rate.")
        if call.prefix and not self.is_cached(call):
            found.append(
                f"Nothing is cached: the part that repeats has {call.prefix:,.0f} tokens, and this "
                f"model caches only from {self.least_cached:,}."
            )
        elif call.prefix and call.hit_share and rates.cached is None:
            found.append("No price for cached input is listed, so a cache hit saves nothing.")
        elif call.prefix:
            if call.hit_share and (rates.cached or 0) > (rates.input or 0):
                found.append("Cached input is priced above plain input, so a cache hit costs more.")
            hourly = _base(self.price.cache_write_1h_mtok) if call.lasts_an_hour else None
            write = hourly or self.cache_write
            if call.hit_share < 1 and write and write != rates.input:
                found.append(
                    f"A cache miss writes {call.prefix:,.0f} tokens, at ${write:g} a million."
                )
        return found


def price_source() -> str:
    return price_list.current().describe()


def is_priced(model: Model) -> bool:
    return tariff(model).is_known(for_output=False)


def tariff(
    model: Model, *, is_batch: bool = False, service: tuple[tuple[str, str], ...] = ()
) -> Tariff:
    """Returns today's list prices. A model that has none has no rates until the user gives some."""
    listing = price_list.listing(*model.prices) if model.prices else None
    wanted = [*([_BATCH] if is_batch else []), *(s for s in service if s[1] not in _STANDARD)]
    if listing is None:
        rates = dict(zip(_FIELDS.values(), map(Decimal, map(str, model.own_rates)), strict=False))
        lacks = joined([name for _, name in wanted]) if rates else ""
        return Tariff(ModelPrice(**rates), model.limits, model.least_cached, lacks=lacks)
    offered = {each for variant in listing.price_variants or () for each in variant.when.items()}
    context = {key: value for key, value in wanted if (key, value) in offered}
    today = datetime.now(UTC).date()
    price, varies = _dearest_of_day(listing, today, context)
    notes = ["Its price changes with the hour, and the highest is used."] if varies else []
    notes += [model.note] if model.note else []
    return Tariff(
        price,
        replace(model.limits, window=model.limits.window or listing.context_window),
        model.least_cached,
        service=joined(list(context.values())),
        lacks=joined([value for key, value in wanted if key not in context]),
        notes=(*notes, *_coming_change(listing, today, context, price)),
        standard=tariff(model).rates if context else None,
    )


def _dearest_of_day(
    listing: ModelInfo, day: date, context: dict[str, str]
) -> tuple[ModelPrice, bool]:
    """A figure that followed the clock would differ between two people who ask the same."""
    hours = range(24) if isinstance(listing.prices, list) else [0]
    moments = (datetime(day.year, day.month, day.day, hour, 45, tzinfo=UTC) for hour in hours)
    by_rate = {
        _base(p.input_mtok) or 0: p for p in (listing.get_prices(m, context) for m in moments)
    }
    return by_rate[max(by_rate)], len(by_rate) > 1


def _coming_change(
    listing: ModelInfo, today: date, context: dict[str, str], price: ModelPrice
) -> list[str]:
    stages = listing.prices if isinstance(listing.prices, list) else []
    starts: list[date] = [getattr(each.constraint, "start_date", date.min) for each in stages]
    for day in sorted(day for day in starts if today < day <= today + timedelta(_NOTICE_DAYS)):
        later = _dearest_of_day(listing, day, context)[0]
        new = [_base(later.input_mtok), _base(later.output_mtok)]
        if None not in new and new != [_base(price.input_mtok), _base(price.output_mtok)]:
            when = f"{day.day} {day:%B %Y}"
            return [f"From {when}, a million tokens cost ${new[0]:g} in and ${new[1]:g} out."]
    return []
