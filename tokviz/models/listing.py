"""Takes a model's name, and returns its record: tokenizer, request format, prices and limits."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, NamedTuple

from tokviz._paths import read_toml
from tokviz._wording import joined
from tokviz.errors import InputError, brief
from tokviz.files import price_list
from tokviz.files.remote import HUB_REPO
from tokviz.models.limits import Limits
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.model_names import Maker, ModelName, identify, makers, near_models, rows

_OPEN_HOSTS = ("groq", "together")


class Overheads(NamedTuple):
    """The tokens that a private format adds around the text."""

    reply: int = 0
    """For the opening of the reply. Claude's are beyond the frame that ctok knows."""
    turn: int = 0
    """For each of the user's turns after the first."""
    system: int = 0
    call: int = 0
    """For each tool call with its result, beyond what the format itself draws."""
    argument: int = 0
    schema: int = 0
    chat_tools: int = 0
    """For having tools at all, in Chat Completions alone."""
    parallel: int = 0
    """For each turn that has several calls."""
    tool: int = 0
    """For each tool definition."""
    thinking: int = 0
    version: str = ""
    """This is ctok's name for the generation."""


@dataclass(frozen=True)
class Framing:
    """All that a count depends on, besides the tokenizer."""

    format: str
    overheads: Overheads = field(default_factory=Overheads)
    images: str = ""
    tool_preamble: tuple[int, ...] = (0, 0)
    """The tokens of the tool preamble when the model may choose, and when it must call a tool."""
    has_host_tools: bool = False
    """The format has no place for tool definitions, so each host words them itself."""


@dataclass(frozen=True)
class Model:
    key: str
    """`find_model` gives this model back for it."""
    title: str
    tokenizers: tuple[str, ...]
    """This is the model's own tokenizer, or the proxies if its own is not public."""
    framing: Framing = Framing("")
    maker: Maker | None = None
    prices: tuple[str, str] | None = None
    """The price list has the model under this provider and name."""
    own_rates: tuple[float, ...] = ()
    """Dollars for a million input, cached and output tokens, where the price list has none."""
    limits: Limits = field(default_factory=Limits)
    least_cached: int = 0
    assumed: str = ""
    """This says what stands in for a part of the model that is not known."""
    note: str = ""
    """This goes wherever its price is shown."""
    is_ranked: bool = False

    @property
    def has_proxies(self) -> bool:
        return len(self.tokenizers) > 1

    @property
    def text_caveat(self) -> str:
        """Says why even its count of plain text is an estimate, if it is one."""
        if self.has_proxies and self.maker:
            return self.maker.reason
        entry = catalogue.entries().get(self.tokenizers[0])
        return f"{entry.caveat if entry else ''} {self.assumed}".strip()

    @property
    def name(self) -> str:
        """Returns the name that its API takes. The key of a user's own may hold a secret."""
        if self.maker is None:
            return self.title
        return self.prices[1] if self.prices and self.key in models() else self.key


def default_model() -> str:
    return str(read_toml("models.toml")["default"])


@cache
def models() -> dict[str, Model]:
    return {key: _from_row(key, row) for key, row in rows().items()}


def _from_row(key: str, row: dict[str, Any]) -> Model:
    table, maker = read_toml("models.toml"), makers()[row["maker"]]
    framing = Framing(
        row["format"],
        Overheads(**table["overheads"].get(row.get("overheads"), {})),
        row.get("images", ""),
        tuple(row.get("tool_preamble", (0, 0))),
        row.get("has_host_tools", False),
    )
    return Model(
        key,
        row["title"],
        (row["tokenizer"],) if row["tokenizer"] else tuple(table["proxies"]),
        framing,
        maker,
        (row.get("host", maker.host), row["price"]) if row["price"] else None,
        limits=Limits(**{f.name: row[f.name] for f in fields(Limits) if row.get(f.name)}),
        least_cached=row.get("least_cached", 0),
        assumed=row.get("assumed", ""),
        note=row.get("note", ""),
        is_ranked=row.get("is_ranked", True),
    )


def usual_model(tokenizer: str) -> Model | None:
    """Returns the model that a tokenizer's bare name most likely stands for."""
    usual = (models()[key] for key, row in rows().items() if row.get("is_usual"))
    return next((model for model in usual if model.tokenizers == (tokenizer,)), None)


def find_model(name: str, *, with_repos: bool = False) -> Model | None:
    if name in models():
        return models()[name]
    named = identify(name, with_repos=with_repos)
    return named and _as_named(name.strip(), named)


def known_model(name: str) -> Model:
    if model := find_model(name, with_repos=True):
        return model
    raise InputError(unknown_model(name))


def unknown_model(name: str) -> str:
    near = near_models(name)
    hint = f" Did you mean {joined(near, 'or')}?" if near else ""
    if HUB_REPO.fullmatch(name):
        hint += " If it is a repository on the Hub, choose it by name as the tokenizer."
    return f"There is no model called “{brief(name, 60)}”.{hint}"


def _as_named(name: str, named: ModelName) -> Model:
    """A snapshot, a host or a fine-tune is counted as its row, but may have prices of its own."""
    row = models()[named.key]
    plain_title = row.title.partition(" on ")[0]
    if named.is_fine_tune:
        tuned = f"ft:{named.written}"
        is_openais = not named.host and row.prices and row.prices[0] == "openai"
        listed = ("openai", tuned) if is_openais and price_list.listing("openai", tuned) else None
        rates = rows()[named.key].get("tuned", ()) if is_openais and not named.is_relative else ()
        return replace(
            _variant(row, name, f"{plain_title} (fine-tuned)", None if rates else listed),
            own_rates=tuple(rates),
            limits=replace(row.limits, window=row.limits.window or _listed_window(row)),
        )
    prices = _prices_as_named(row, named)
    is_rows_own = prices and row.prices and _is_same_listing(prices, row.prices)
    if is_rows_own or not (prices or named.host or named.is_relative):
        return row
    title = plain_title if named.host and not named.is_relative else named.written
    host = named.host or (prices and prices[0] in _OPEN_HOSTS and prices[0])
    if host:
        title += f" on {read_toml('models.toml')['hosts'][host]['title']}"
    variant = _variant(row, name, title, prices)
    # Each host of open weights sets its own limits, and so does a model of another line.
    is_hosted = row.prices is not None and row.prices[0] in _OPEN_HOSTS
    is_elsewhere = is_hosted and (prices or ("",))[0] != (row.prices or ("",))[0]
    is_other_line = named.key == (row.maker and row.maker.others) and named.is_relative
    if is_elsewhere or is_other_line:
        return replace(variant, limits=Limits())
    window = _listed_window(variant) or row.limits.window or _listed_window(row)
    return replace(variant, limits=replace(row.limits, window=window))


def _variant(row: Model, key: str, title: str, prices: tuple[str, str] | None) -> Model:
    return replace(row, key=key, title=brief(title, 70), prices=prices, note="", is_ranked=False)


def _prices_as_named(row: Model, named: ModelName) -> tuple[str, str] | None:
    # The list then has the price of the model that answers, which holds only on the maker's API.
    if named.host == "google" and rows()[named.key].get("is_rerouted"):
        return None
    own_host = row.prices[0] if row.prices else ""
    is_open = own_host in ("", *_OPEN_HOSTS)
    hosts = [named.host] if named.host else [own_host, *(_OPEN_HOSTS if is_open else ())]
    names = [named.written]
    if named.host and row.prices and not named.is_relative:
        names.append(row.prices[1])
    pairs = ((host, name) for name in names for host in hosts if host)
    return next((pair for pair in pairs if price_list.listing(*pair)), None)


def _is_same_listing(first: tuple[str, str], second: tuple[str, str]) -> bool:
    return first[0] == second[0] and price_list.listing(*first) is price_list.listing(*second)


def _listed_window(model: Model) -> int | None:
    listed = price_list.listing(*model.prices) if model.prices else None
    return listed.context_window if listed else None
