"""The settings of the Chat page."""

from typing import Annotated, Literal

from pydantic import WithJsonSchema

from tokviz._limits import MAX_REQUEST_IMAGES
from tokviz._paths import read_toml
from tokviz.models.listing import find_model, known_model
from tokviz.models.requests.request import Size
from tokviz.runtime.options import (
    PageOptions,
    Short,
    Text,
    checked_in_links,
    known_tokenizer,
    setting,
)
from tokviz.runtime.typed_numbers import (
    MOST_REQUESTS,
    MOST_TOKENS,
    PriceForm,
    typed_count,
    typed_number,
    typed_rates,
    typed_size,
    typed_tokens,
)
from tokviz.tokenizers import catalogue

EXAMPLES = read_toml("chat/examples.toml")
AS_REQUESTED = "request"
"""In place of a name, this leaves the choice to the request's own `model`."""
WITHOUT_MODEL = "llama3"
OWN_PRICES = "custom:"
OWN_TEMPLATE, PASTED_TEMPLATE = "", "pasted"
_TEMPLATES = [OWN_TEMPLATE, PASTED_TEMPLATE, *(each.name for each in catalogue.template_lenders())]


def _check_choice(name: str) -> None:
    if name != AS_REQUESTED and not find_model(name):
        known_tokenizer(name)


def _check_model(name: str) -> None:
    if name and not name.startswith(OWN_PRICES) and not catalogue.find(name):
        known_model(name)


_Name = Annotated[
    Short,
    checked_in_links(_check_choice),
    WithJsonSchema({"type": "string", "format": "tokenizer", "maxLength": 300}),
]


class Options(PageOptions):
    tokenizer: list[_Name] = setting([AS_REQUESTED], is_essential=True, min_length=1, max_length=2)
    """Each is a model or a tokenizer."""
    text: Text = setting(EXAMPLES["request"][0]["text"], stored_as="request")
    view: Literal["prompt", "checks", "budget", "switch", "specials"] = setting(
        "prompt", is_essential=True
    )
    generation: bool = True
    template: Annotated[Short, WithJsonSchema({"type": "string", "enum": _TEMPLATES})] = ""
    jinja: Text = setting("", is_entered=True)
    image: list[Short] = setting([], max_length=MAX_REQUEST_IMAGES)
    """The size of each image that the request gives only by its address."""
    reserve: Short = setting("", is_entered=True)
    calls: Short = setting("100,000", is_entered=True)
    hits: Short = setting("", is_entered=True)
    batch: bool = False
    prices: dict[Short, PriceForm] = setting({}, in_link=False, is_entered=True, max_length=200)
    """What the user has typed over the list prices, by model."""
    # Each of these lists has a value for each tokenizer in turn.
    model: list[Annotated[Short, checked_in_links(_check_model)]] = setting([], max_length=2)
    window: list[Short] = setting([], max_length=2)
    input: list[Short] = setting([], max_length=2)
    cached: list[Short] = setting([], max_length=2)
    output: list[Short] = setting([], max_length=2)

    def linked_model(self, column: int) -> str:
        return self.model[column] if column < len(self.model) else ""

    def typed_prices(self, column: int, model: str) -> PriceForm:
        """A link may have left prices under the name that it used, and not the model's key."""
        lists = {rate: getattr(self, rate) for rate in PriceForm.model_fields}
        linked = {rate: values[column] for rate, values in lists.items() if column < len(values)}
        names = (model, self.linked_model(column) or self.tokenizer[column])
        kept = next((self.prices[name] for name in names if name in self.prices), PriceForm())
        return PriceForm(**linked) if linked else kept

    def reserved_tokens(self, window: int | None) -> int:
        return typed_tokens(self.reserve, "The reserved output", window, "the context window")

    def call_count(self) -> int:
        return typed_count(self.calls.strip() or "1", "The number of calls", MOST_REQUESTS)

    def hit_share(self) -> float:
        return (typed_number(self.hits, "The share of cache hits", 100, "%") or 0) / 100

    def image_sizes(self) -> list[Size | None]:
        return [typed_size(each) for each in self.image]

    def check(self) -> None:
        self.reserved_tokens(MOST_TOKENS)
        self.call_count()
        self.hit_share()
        self.image_sizes()
        for column, name in enumerate(self.tokenizer):
            typed_rates(self.typed_prices(column, name), name)
