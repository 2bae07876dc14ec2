"""What a request costs. genai-prices does the sum, so its tiers and cache rates count."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from importlib.metadata import version
from typing import Literal, NamedTuple

from genai_prices import Usage
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

from tokviz.tokenizers.models import Model

_FIELDS = {"input": "input_mtok", "cached": "cache_read_mtok", "output": "output_mtok"}


class Rates(NamedTuple):
    """Dollars for a million tokens, before any tier, and the context window. None is not known."""

    input: float | None = None
    cached: float | None = None
    output: float | None = None
    window: int | None = None


@dataclass(frozen=True)
class Tariff:
    price: ModelPrice
    window: int | None

    @property
    def rates(self) -> Rates:
        def base(field: str) -> float | None:
            rate = getattr(self.price, field)
            return None if rate is None else float(getattr(rate, "base", rate))

        return Rates(base("input_mtok"), base("cache_read_mtok"), base("output_mtok"), self.window)

    @property
    def tier_starts(self) -> list[int]:
        """Past this many input tokens, the whole request is charged at a higher rate."""
        rates = (getattr(self.price, field) for field in _FIELDS.values())
        return sorted({t.start for r in rates if isinstance(r, TieredPrices) for t in r.tiers})

    def edited(self, changes: Rates) -> "Tariff":
        """A rate that the user gives is flat. The others keep their tiers."""
        listed = self.rates
        given = {
            field: Decimal(str(rate))
            for name, field in _FIELDS.items()
            if (rate := getattr(changes, name)) not in (None, getattr(listed, name))
        }
        kept = {key: rate for key, rate in vars(self.price).items() if not key.startswith("_")}
        if "input_mtok" in given:  # What a cache write costs follows from the list price.
            kept = {key: rate for key, rate in kept.items() if not key.startswith("cache_write")}
        return Tariff(ModelPrice(**kept | given), changes.window or self.window)

    def cost(
        self,
        input_tokens: float,
        output_tokens: float,
        prefix: int = 0,
        caching: Literal["read", "write"] | None = None,
    ) -> Decimal:
        """In dollars. `prefix` is the part of the input that is read from a cache, or written."""
        cached = {f"cache_{caching}_tokens": prefix} if caching else {}
        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, **cached)
        return self.price.calc_price(usage)["total_price"]


def price_source() -> str:
    """Its snapshot has no date of its own, so the version is what dates the prices."""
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
    """Today's list prices. A model that has none is free until the user gives some."""
    listing = _listing(*model.prices) if model.prices else None
    if listing is None:
        return Tariff(ModelPrice(input_mtok=Decimal(0), output_mtok=Decimal(0)), None)
    return Tariff(listing.get_prices(datetime.now(UTC)), listing.context_window)
