"""What the Languages page may ask."""

from typing import Literal

from pydantic import Field

from tokviz._limits import MAX_LANGUAGES
from tokviz.models.listing import default_model
from tokviz.runtime.typed_numbers import PriceForm
from tokviz.ui.messages.base import Message, Name, Place, Question, Typed

LanguageView = Literal[
    "premium", "sentence", "table", "heat", "generations", "speakers", "bill", "models", "method"
]


class MixRow(Message):
    code: Name
    share: Name = ""


class MoneyForm(Message):
    """Each field as it was typed. The defaults are the example that the page opens on."""

    model: Name = Field(default_factory=default_model)
    requests: Name = "1,000,000"
    fixed: Name = "500"
    input: Name = "100"
    output: Name = "200"
    cached: Name = "0"
    prices: dict[Name, PriceForm] = Field(default={}, max_length=100)
    premiums: dict[Name, dict[Name, Name]] = Field(default={}, max_length=100)
    """By model, and then by language."""
    mix: list[MixRow] | None = Field(default=None, max_length=MAX_LANGUAGES)
    """None until the user enters one."""


class LanguagesSource(Typed):
    """`text` holds the typed translations."""

    corpus: Name = "flores"
    """Or "typed", or an upload's handle."""
    view: LanguageView = "premium"
    tokenizer: Name
    before: Name = "cl100k_base"
    after: Name = "o200k_base"
    reference: Name | None = None
    languages: list[Name] | None = Field(default=None, max_length=MAX_LANGUAGES)
    unticked: list[Name] = Field(default=[], max_length=4 * MAX_LANGUAGES)
    """Of the user's own texts. It is used where `languages` is None."""
    focus: Name | None = None
    sentences: Literal["phrasebook", "corpus"] = "phrasebook"
    sentence: Place = 0
    money: MoneyForm = Field(default_factory=MoneyForm)


class LanguagesRequest(Question, LanguagesSource):
    op: Literal["languages"]
    download: bool = False
    """The user has agreed to download FLORES-200."""
    paused: bool = False
    measure_all: bool = False
    tab: Name = ""
    """The browser tab, which owns the runs that it starts."""
    cancel: Name = ""
    """The id of a run to end."""


class LanguagesExport(LanguagesSource):
    """For a chart and for the report, the answer is JSON that the page finishes."""

    op: Literal["languages"]
    format: Literal["csv", "xlsx", "png", "svg", "html"]
