"""Takes a model and token counts, and returns the cost by genai-prices' tiers and cache rates."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from importlib.metadata import version
from typing import Literal, NamedTuple

from genai_prices import Usage
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Tier, TieredPrices

from tokviz.models.listing import Model, models
from tokviz.tokenizers import catalogue

_FIELDS = {"input": "input_mtok", "cached": "cache_read_mtok", "output": "output_mtok"}


class Rates(NamedTuple):
    """Rates are base dollars per million tokens, and the window is tokens. None means unknown."""

    input: float | None = None
    cached: float | None = None
    output: float | None = None
    window: int | None = None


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
    window: int | None

    @property
    def rates(self) -> Rates:
        prices = {name: _base(getattr(self.price, field)) for name, field in _FIELDS.items()}
        return Rates(**prices, window=self.window)

    @property
    def tier_starts(self) -> list[int]:
        """Past this many input tokens, the whole request is charged at a higher rate."""
        rates = (getattr(self.price, field) for field in _FIELDS.values())
        return sorted({t.start for r in rates if isinstance(r, TieredPrices) for t in r.tiers})

    def edited(self, changes: Rates) -> "Tariff":
        """Applies new rates. Each scales its tiers, and the input rate scales cache writes too."""
        listed, prices = self.rates, dict(vars(self.price))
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
        return Tariff(ModelPrice(**prices), changes.window or self.window)

    @property
    def cache_write(self) -> float | None:
        return _base(self.price.cache_write_mtok)

    def cost(
        self,
        input_tokens: float,
        output_tokens: float,
        prefix: int = 0,
        caching: Literal["read", "write"] | None = None,
    ) -> Decimal:
        """Returns dollars. `prefix` of the input tokens are read from a cache, or written to it."""
        cached = {f"cache_{caching}_tokens": prefix} if caching else {}
        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, **cached)
        return self.price.calc_price(usage)["total_price"]


def price_source() -> str:
    """The price data has no date of its own, so the package's version stands for one."""
    return f"genai-prices {version('genai-prices')}"


@cache
def _listing(provider: str, name: str) -> ModelInfo | None:
    try:
        return get_snapshot().find_provider_model(name, None, provider, None)[1]
    except LookupError:
        return None


def is_priced(model: Model) -> bool:
    return model.prices is not None and _listing(*model.prices) is not None


def tariff(model: Model) -> Tariff:
    """Returns today's list prices. A model that has none is free until the user gives some."""
    listing = _listing(*model.prices) if model.prices else None
    if listing is None:
        return Tariff(ModelPrice(input_mtok=Decimal(0), output_mtok=Decimal(0)), None)
    return Tariff(listing.get_prices(datetime.now(UTC)), listing.context_window or model.window)


def choose_model(tokenizer: str, chosen: str, named: str) -> tuple[Model, list[Model]]:
    """The model to price a tokenizer's count as, and all that it could be priced as.

    The user's `chosen` one comes first, then the one `named` in a request, then a namesake.
    """
    listed = [m for m in models().values() if m.tokenizers == (tokenizer,) and is_priced(m)]
    # A fine-tune has its base model's tokenizer and window, and higher prices.
    base = named.removeprefix("ft:")
    # genai-prices knows OpenAI's models by many more names than the list has.
    found, by_name = catalogue.find(base), Model(named, named, ("openai", named), (tokenizer,))
    if found and found.name == tokenizer and named not in models() and is_priced(by_name):
        window = tariff(replace(by_name, prices=("openai", base))).window
        listed.insert(0, replace(by_name, window=window))
    own = Model(f"custom:{tokenizer}", "Your own prices", None, (tokenizer,))
    offered = {model.key: model for model in (*listed, own)}
    entry = catalogue.entries().get(tokenizer)
    namesakes = [model.key for model in listed if entry and model.title == entry.title]
    key = next(key for key in (chosen, named, base, *namesakes, *offered) if key in offered)
    return offered[key], [*offered.values()]
