"""The makers whose tokenizers are not public, and why, from assets/models.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from tokviz._paths import read_asset


@dataclass(frozen=True)
class Maker:
    """One whose tokenizer is not public."""

    title: str
    names: list[str]
    reason: str


@cache
def makers() -> dict[str, Maker]:
    table = tomllib.loads(read_asset("models.toml"))
    return {key: Maker(**fields) for key, fields in table["makers"].items()}


def closed_maker(name: str) -> Maker | None:
    """The maker that a model's name points to, if its tokenizer is not public."""

    def folded(text: str) -> str:
        return re.sub(r"[\s_-]", "", text.lower())

    matching = (
        m for m in makers().values() if folded(name).startswith(tuple(map(folded, m.names)))
    )
    return next(matching, None)
