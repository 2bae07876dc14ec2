"""The settings of the Chat page."""

from typing import Annotated, Literal

from pydantic import WithJsonSchema

from tokviz._paths import read_toml
from tokviz.models.listing import models
from tokviz.runtime.options import (
    PageOptions,
    Short,
    Text,
    TokenizerName,
    check_choice,
    checked_in_links,
    setting,
)
from tokviz.runtime.typed_numbers import (
    MOST_REQUESTS,
    MOST_TOKENS,
    PriceForm,
    typed_count,
    typed_rates,
    typed_tokens,
)
from tokviz.tokenizers import catalogue

EXAMPLES = read_toml("chat/examples.toml")
OWN_TEMPLATE, PASTED_TEMPLATE = "", "pasted"
_TEMPLATES = [OWN_TEMPLATE, PASTED_TEMPLATE, *(each.name for each in catalogue.template_lenders())]


def _check_model(name: str) -> None:
    if name and not name.startswith("custom:") and not catalogue.find(name):
        check_choice("model", name, models())


class Options(PageOptions):
    tokenizer: list[TokenizerName] = setting(
        ["llama3"], is_essential=True, min_length=1, max_length=2
    )
    text: Text = setting(EXAMPLES["request"][0]["text"], stored_as="request")
    view: Literal["prompt", "checks", "budget", "specials"] = setting("prompt", is_essential=True)
    generation: bool = True
    template: Annotated[Short, WithJsonSchema({"type": "string", "enum": _TEMPLATES})] = ""
    jinja: Text = setting("", is_entered=True)
    reserve: Short = setting("", is_entered=True)
    calls: Short = setting("100,000", is_entered=True)
    prices: dict[Short, PriceForm] = setting({}, in_link=False, is_entered=True, max_length=200)
    """What the user has typed over the list prices, by model."""
    # Each of these lists has a value for each tokenizer in turn.
    model: list[Annotated[Short, checked_in_links(_check_model)]] = setting([], max_length=2)
    window: list[Short] = setting([], max_length=2)
    input: list[Short] = setting([], max_length=2)
    cached: list[Short] = setting([], max_length=2)
    output: list[Short] = setting([], max_length=2)

    def typed_prices(self, column: int, model: str) -> PriceForm:
        lists = {rate: getattr(self, rate) for rate in PriceForm.model_fields}
        linked = {rate: values[column] for rate, values in lists.items() if column < len(values)}
        return PriceForm(**linked) if linked else self.prices.get(model, PriceForm())

    def reserved_tokens(self, window: int | None) -> int:
        return typed_tokens(self.reserve, "The reserved output", window, "the context window")

    def call_count(self) -> int:
        return typed_count(self.calls.strip() or "1", "The number of calls", MOST_REQUESTS)

    def check(self) -> None:
        self.reserved_tokens(MOST_TOKENS)
        self.call_count()
        for column, name in enumerate(self.tokenizer):
            typed_rates(self.typed_prices(column, name), name)
