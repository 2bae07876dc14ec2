"""Reads from assets/models.toml which tokenizer each priced model uses, and why some have none."""

from dataclasses import dataclass
from functools import cache

from tokviz._paths import read_toml
from tokviz.tokenizers.model_names import Maker, makers


@dataclass(frozen=True)
class Model:
    key: str
    title: str
    prices: tuple[str, str] | None
    """genai-prices lists the model under this provider and name."""
    tokenizers: tuple[str, ...]
    """This is the model's own tokenizer, or the proxies if its own is not public."""
    maker: Maker | None = None
    window: int | None = None
    """This context window is used where genai-prices has none."""


def default_model() -> str:
    return str(read_toml("models.toml")["default"])


@cache
def models() -> dict[str, Model]:
    table = read_toml("models.toml")
    return {
        key: Model(
            key,
            row["title"],
            tuple(row["prices"]),
            (row["tokenizer"],) if "tokenizer" in row else tuple(table["proxies"]),
            makers().get(row.get("maker")),
            row.get("window"),
        )
        for key, row in table["models"].items()
    }
