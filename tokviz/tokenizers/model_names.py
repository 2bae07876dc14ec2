"""Takes a model's name as people write it, and finds its row in assets/models.toml."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from tiktoken.model import MODEL_TO_ENCODING, encoding_name_for_model

from tokviz._paths import read_toml
from tokviz.files import price_list

Row = dict[str, Any]

# A fine-tune is named `ft:model:…` in the API, and `model:ft-…` or `model.ft-…` earlier or on
# Azure.
_FINE_TUNE = re.compile(r"ft:([^:/]+)(?::.*)?|([^:/]+)[:.]ft-[^/]*", re.IGNORECASE)
_DATE = re.compile(r"-([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{4})$")
# Each of these names a snapshot of a model, and not another model.
_SNAPSHOT = re.compile(
    r"(-\d{4}-\d\d-\d\d|[-@]\d{8}|-[01]\d{3}|-00\d|-v\d(?=@)|-latest|-preview(-[\d-]+)?)$"
)
_BEDROCK = re.compile(
    r"(?:arn:aws[\w-]*:bedrock:[^/]*/)?"
    r"((?:[a-z-]+\.)?(?:anthropic|meta|openai|qwen|mistral)\.(.+?)(?:-v?\d+:\d+(?::\w+)?|-v\d+)?)"
)
_CLOUD_PATH = re.compile(r"(?:projects/[^/]+/locations/[^/]+/)?publishers/\w+/models/")
_FIREWORKS_PATH = "accounts/fireworks/models/"
_OWN_FIELDS = ("names", "price", "pattern", "repos", "tuned", "note", "is_usual", "is_ranked")
_MOST_CHARS = 300


@dataclass(frozen=True)
class Maker:
    title: str
    host: str
    names: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    others: str = ""
    reason: str = ""
    """This says why its tokenizer is not public, if it is not."""


class ModelName(NamedTuple):
    key: str
    """The row that says how the model is counted."""
    written: str
    """The name without the prefix of a maker or a host, which a price list may know."""
    host: str | None = None
    is_fine_tune: bool = False
    is_relative: bool = False
    """The name is not the row's own model, but one of the same family."""


@cache
def makers() -> dict[str, Maker]:
    return {
        key: Maker(**row | {field: tuple(row.get(field, ())) for field in ("names", "prefixes")})
        for key, row in read_toml("models.toml")["makers"].items()
    }


@cache
def rows() -> dict[str, Row]:
    found: dict[str, Row] = {}
    for key, row in read_toml("models.toml")["models"].items():
        inherited = {
            k: v for k, v in found.get(row.get("like"), {}).items() if k not in _OWN_FIELDS
        }
        found[key] = {"price": key, **inherited, **row}
    return found


def fold_name(name: str) -> str:
    # On the Hub, punctuation tells one repository from another.
    return name.lower() if "/" in name else re.sub(r"[\s_-]", "", name.lower())


def names_of(key: str) -> list[str]:
    row = rows()[key]
    title = row["title"].partition(" on ")[0]
    short = [title.removeprefix("Claude ")] if title.startswith("Claude ") else []
    return [*filter(None, [key, row["title"], title, *short, row["price"], *row.get("names", [])])]


@cache
def _keys() -> dict[str, str]:
    keys: dict[str, str] = {}
    for key, row in rows().items():
        for name in map(fold_name, names_of(key)):
            keys.setdefault(name, key)
            # Others write 4-5 for 4.5, but OpenAI's gpt-4-1 would not be its gpt-4.1.
            if makers()[row["maker"]].host != "openai" and "/" not in name:
                keys.setdefault(name.replace(".", ""), key)
    return keys


def base_model(name: str) -> str:
    """Returns the model that a fine-tune was made from. Any other name is given back."""
    found = _FINE_TUNE.fullmatch(name)
    return found[1] or found[2] if found else name


def identify(name: str, *, with_repos: bool = False) -> ModelName | None:
    """`with_repos` takes a maker's Hub repositories too, which are otherwise loaded from there."""
    host, name = _without_host("-".join(name[:_MOST_CHARS].lower().split()))
    if found := _BEDROCK.fullmatch(name):
        inner = _identified(found[2], with_repos) or _identified(f"{found[2]}-instruct", with_repos)
        return inner and inner._replace(written=found[1], host="aws")
    named = _identified(name, with_repos or host is not None)
    prefix, _, rest = name.partition("/")
    if not named and any(prefix in maker.prefixes for maker in makers().values()):
        named = _identified(rest, with_repos=False)
        # A prefix is also an owner on the Hub, whose other repositories must stay reachable.
        maker = named and makers()[rows()[named.key]["maker"]]
        if not (maker and prefix in maker.prefixes and base_model(rest).startswith(maker.names)):
            named = None
    if named and host == "openrouter":
        named = named._replace(written=name)
    # Only Vertex AI writes a date after an @.
    return named and named._replace(host=host or ("google" if "@" in name else None))


def _without_host(name: str) -> tuple[str | None, str]:
    if found := _CLOUD_PATH.match(name):
        return "google", name[found.end() :]
    if _FIREWORKS_PATH in name:
        return "fireworks", name.partition(_FIREWORKS_PATH)[2]
    for host, fields in read_toml("models.toml")["hosts"].items():
        for prefix in sorted(fields["prefixes"], key=len, reverse=True):
            if name.startswith(f"{prefix}/"):
                return host, name.removeprefix(f"{prefix}/")
    return None, name


def _identified(name: str, with_repos: bool) -> ModelName | None:
    if (base := base_model(name)) != name:
        named = _identified(base, with_repos)
        return named and named._replace(is_fine_tune=True)
    shortened = [name]
    while (shorter := _SNAPSHOT.sub("", shortened[-1]).removesuffix("-v2")) != shortened[-1]:
        shortened.append(shorter)
    if key := next(filter(None, (_keys().get(fold_name(each)) for each in shortened)), None):
        return ModelName(key, name)
    kinds = ("pattern", "repos") if with_repos else ("pattern",)
    for key, row in rows().items():
        if any(re.fullmatch(row[kind], name) for kind in kinds if kind in row):
            return ModelName(key, name, is_relative=True)
    return _sold_relative(name, shortened[-1])


def _sold_relative(name: str, undated: str) -> ModelName | None:
    """A name that only begins like a model's is not that model, so its maker must also sell it."""
    maker = next((m for m in makers().values() if m.names and name.startswith(m.names)), None)
    if not maker or "/" in name:
        return None
    sold = next((each for each in (name, undated) if price_list.listing(maker.host, each)), None)
    own = (key for key, row in rows().items() if makers()[row["maker"]] == maker)
    begun = (key for key in own if name.startswith((f"{key}-", f"{key}.")))
    key = max(begun, key=len, default=maker.others)
    return ModelName(key, sold, is_relative=True) if sold and key else None


def encoding_of(name: str) -> str | None:
    """Returns the encoding of an OpenAI model that tiktoken knows and that has no row."""
    name = base_model(name).lower()
    try:
        encoding = encoding_name_for_model(name)
    except KeyError:
        return None
    undated = _DATE.sub("", name)
    is_listed = undated in MODEL_TO_ENCODING or any(
        price_list.listing("openai", each) for each in (name, undated)
    )
    return encoding if is_listed else None


def closed_maker(name: str) -> Maker | None:
    """Returns the maker that a model's name points to, if its tokenizer is not public."""
    folded = fold_name(base_model(name.rpartition("/")[2]))
    closed = (maker for maker in makers().values() if maker.reason)
    return next((m for m in closed if folded.startswith(tuple(map(fold_name, m.names)))), None)


def near_models(name: str, most: int = 3) -> list[str]:
    """Returns the keys of the rows that a name may have meant, the likeliest first."""
    name = base_model(name.lower()[:100].rpartition("/")[2])
    name = found[2] if (found := _BEDROCK.fullmatch(name)) else name
    folded = fold_name(_SNAPSHOT.sub("", name))
    is_word = len(folded) > 2 and folded.isalpha()
    holding = [known for known in reversed(_keys()) if is_word and folded in known]
    holding.sort(key=lambda known: not rows()[_keys()[known]].get("is_ranked", True))
    begun = [known for known in _keys() if len(known) > 3 and folded.startswith(known)]
    close = get_close_matches(folded, _keys(), n=4 * most, cutoff=0.7)
    ordered = holding or [*close[:1], *sorted(begun, key=len, reverse=True)[:1], *close[1:]]
    return list(dict.fromkeys(_keys()[known] for known in ordered))[:most]
