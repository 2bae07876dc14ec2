"""Which tokenizer each priced model uses, and why some have none, from assets/models.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from tokviz._paths import read_asset
from tokviz.tokenizers.model_names import Maker, makers


@dataclass(frozen=True)
class Model:
    key: str
    title: str
    prices: tuple[str, str] | None
    """Its provider and its name in genai-prices."""
    tokenizers: tuple[str, ...]
    """Its own, or the proxies."""
    maker: Maker | None = None
    window: int | None = None
    """For a model whose window genai-prices lacks."""


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(read_asset("models.toml"))


def default_model() -> str:
    return str(_table()["default"])


@cache
def models() -> dict[str, Model]:
    return {
        key: Model(
            key,
            row["title"],
            tuple(row["prices"]),
            (row["tokenizer"],) if "tokenizer" in row else tuple(_table()["proxies"]),
            makers().get(row.get("maker")),
            row.get("window"),
        )
        for key, row in _table()["models"].items()
    }
