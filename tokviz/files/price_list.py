"""Gives genai-prices' list of prices: the installed one, or a later one that the user fetched."""

import json
import re
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tokviz.errors import TokenizerError, TokvizError
from tokviz.files import download, guests, settings
from tokviz.files.remote import atomic_write

if TYPE_CHECKING:
    from genai_prices.data_snapshot import DataSnapshot
    from genai_prices.types import ModelInfo

_PAST_EVENT = re.compile(r"(?:verified on|as of|Released) (\d{4}-\d\d-\d\d)")


class PriceList(NamedTuple):
    snapshot: "DataSnapshot"
    dated: date | None
    is_fetched: bool

    def describe(self) -> str:
        """Names the list and its age, in words that can follow "from"."""
        source = "genai-prices" if self.is_fetched else f"genai-prices {version('genai-prices')}"
        if self.dated is None:
            return f"{source}, which has no date"
        days = (date.today() - self.dated).days
        age = "today" if days < 1 else "yesterday" if days == 1 else f"{days:,} days ago"
        event = "fetched" if self.is_fetched else "with entries up to"
        return f"{source}, {event} {self.dated.day} {self.dated:%B %Y} ({age})"


def _path() -> Path:
    return settings.cache_dir() / "prices.json"


def current() -> PriceList:
    """The file is looked at on each call, so that every process follows an update at once."""
    from genai_prices.data_snapshot import set_custom_snapshot

    chosen = _installed()
    with suppress(OSError):
        fetched = _fetched(_path(), _path().stat().st_mtime)
        # An upgrade of the package may bring a later list than the one that was fetched.
        if fetched and (fetched.dated or date.min) >= (chosen.dated or date.min):
            chosen = fetched
    set_custom_snapshot(chosen.snapshot)
    return chosen


@cache
def _installed() -> PriceList:
    """The data has no date of its own, so the last event that its notes tell of stands for one."""
    from genai_prices.data import providers
    from genai_prices.data_snapshot import DataSnapshot

    notes = " ".join(model.price_comments or "" for each in providers for model in each.models)
    latest = max(_PAST_EVENT.findall(notes), default=None)
    dated = date.fromisoformat(latest) if latest else None
    return PriceList(DataSnapshot(providers, from_auto_update=False), dated, is_fetched=False)


@lru_cache(maxsize=1)
def _fetched(path: Path, modified: float) -> PriceList | None:
    with suppress(TokvizError):
        return PriceList(_parsed(path.read_bytes()), date.fromtimestamp(modified), is_fetched=True)
    return None


def _parsed(content: bytes) -> "DataSnapshot":
    from genai_prices.data_snapshot import DataSnapshot

    # The library's public updater reads only from the network, and keeps nothing for the next run.
    from genai_prices.types import _providers_from_raw
    from genai_prices.units import UnitRegistry

    try:
        data = json.loads(content)
        units = UnitRegistry(data["units"])
        providers = _providers_from_raw(data["providers"], units)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise TokenizerError(f"What came is no price list. {download.LOGIN_ADVICE}") from error
    if not any(provider.models for provider in providers):
        raise TokenizerError("The price list that came is empty.")
    return DataSnapshot(providers, from_auto_update=True, _registry=units)


def update() -> PriceList:
    """Fetches today's list. Nothing calls this but the user's button and command."""
    from genai_prices.update_prices import DEFAULT_UPDATE_URL

    if guests.serving.get():
        raise TokvizError("Only the host can update the prices, since they hold for everyone here.")
    try:
        if settings.is_offline():
            raise TokenizerError("tokviz was told to stay offline.")
        url = settings.mirrored(DEFAULT_UPDATE_URL)
        content = download.from_url(url, "the price list", None, download.no_progress)
        _parsed(content)
        with atomic_write(_path()) as stream:
            stream.write(content)
    except TokenizerError as error:
        raise TokvizError(f"The prices were not updated. {error}") from error
    return current()


def listing(host: str, name: str) -> "ModelInfo | None":
    """Finds a model among those that one provider sells."""
    from genai_prices.data_snapshot import find_provider_by_id

    providers = current().snapshot.providers
    provider = find_provider_by_id(providers, host)
    return provider.find_model(name.lower(), all_providers=providers) if provider else None
