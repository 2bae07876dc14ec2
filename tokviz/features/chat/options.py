"""What the Chat page may ask."""

from typing import Literal

from pydantic import Field, SkipValidation

from tokviz.runtime.typed_numbers import PriceForm
from tokviz.ui.messages.base import Name, Question, Typed

OWN_TEMPLATE, PASTED_TEMPLATE = "", "pasted"


class ChatSource(Typed):
    """`text` is the request's JSON, and numbers are as they were typed."""

    tokenizers: list[Name] = Field(min_length=1, max_length=2)
    generation: bool = True
    template: Name = OWN_TEMPLATE
    """Or another tokenizer's name."""
    pasted: SkipValidation[str] = ""
    view: Literal["prompt", "checks", "budget", "specials"] = "prompt"
    reserved: Name = ""
    calls: Name = ""
    models: dict[Name, Name] = Field(default={}, max_length=100)
    """The model to price, for each tokenizer."""
    prices: dict[Name, PriceForm] = Field(default={}, max_length=200)


class ChatRequest(Question, ChatSource):
    op: Literal["chat"]
    retry: bool = False


class ChatExport(ChatSource):
    op: Literal["chat"]
    format: Literal["json", "txt"]
