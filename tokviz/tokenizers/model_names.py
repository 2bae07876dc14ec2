"""Takes a model's name, and returns its OpenAI encoding or the maker who keeps it private."""

import re
from dataclasses import dataclass
from functools import cache

from tiktoken.model import MODEL_TO_ENCODING, encoding_name_for_model

from tokviz._paths import read_toml

# A fine-tune is named `ft:model:…` in the API, and `model:ft-…` or `model.ft-…` earlier or on
# Azure.
_FINE_TUNE = re.compile(r"ft:([^:/]+)(?::.*)?|([^:/]+)[:.]ft-[^/]*", re.IGNORECASE)
_DATE = re.compile(r"-([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{4})$")


def fold_name(name: str) -> str:
    # On the Hub, punctuation tells one repository from another.
    return name.lower() if "/" in name else re.sub(r"[\s_-]", "", name.lower())


def base_model(name: str) -> str:
    """Returns the model that a fine-tune was made from. Any other name is given back."""
    found = _FINE_TUNE.fullmatch(name)
    return found[1] or found[2] if found else name


def encoding_of(name: str) -> str | None:
    """tiktoken takes any name that begins like a model's, so the model must also be listed."""
    name = name.lower()
    try:
        encoding = encoding_name_for_model(name)
    except KeyError:
        return None
    undated = _DATE.sub("", name)
    is_listed = undated in MODEL_TO_ENCODING or _is_sold(name) or _is_sold(undated)
    return encoding if is_listed else None


def _is_sold(name: str) -> bool:
    # This import takes half a second, and the usual names do not need it.
    from genai_prices.data_snapshot import get_snapshot

    try:
        get_snapshot().find_provider_model(name, None, "openai", None)
    except LookupError:
        return False
    return True


@dataclass(frozen=True)
class Maker:
    """This company's tokenizer is not public, for the `reason` given."""

    title: str
    names: list[str]
    reason: str


@cache
def makers() -> dict[str, Maker]:
    table = read_toml("models.toml")
    return {key: Maker(**fields) for key, fields in table["makers"].items()}


def closed_maker(name: str) -> Maker | None:
    """Returns the maker that a model's name points to, if its tokenizer is not public."""
    folded = fold_name(name)
    matching = (m for m in makers().values() if folded.startswith(tuple(map(fold_name, m.names))))
    return next(matching, None)
