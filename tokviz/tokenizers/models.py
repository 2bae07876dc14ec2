"""Which tokenizer each priced model uses, and why some have none, from assets/models.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from tokviz._paths import read_asset


@dataclass(frozen=True)
class Maker:
    """One whose tokenizer is not public."""

    title: str
    names: list[str]
    reason: str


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
def makers() -> dict[str, Maker]:
    return {key: Maker(**fields) for key, fields in _table()["makers"].items()}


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


def closed_maker(name: str) -> Maker | None:
    """The maker that a model's name points to, if its tokenizer is not public."""

    def folded(text: str) -> str:
        return re.sub(r"[\s_-]", "", text.lower())

    matching = (
        m for m in makers().values() if folded(name).startswith(tuple(map(folded, m.names)))
    )
    return next(matching, None)
