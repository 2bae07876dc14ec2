"""The settings of the Languages page, and the readers of what is typed into its money form."""

import re
from typing import Annotated, Literal, NamedTuple
from urllib.parse import unquote

from pydantic import BeforeValidator, Field

from tokviz._limits import MAX_LANGUAGES
from tokviz.errors import InputError
from tokviz.models.listing import default_model, known_model
from tokviz.runtime.options import (
    PageOptions,
    Short,
    Text,
    TokenizerName,
    checked_in_links,
    setting,
    shared_tokenizer,
)
from tokviz.runtime.typed_numbers import (
    MOST_REQUESTS,
    MOST_TOKENS,
    PriceForm,
    typed_count,
    typed_number,
    typed_rates,
)
from tokviz.translations.registry import known_language

View = Literal[
    "premium", "sentence", "heat", "generations", "speakers", "table", "bill", "models", "method"
]
MONEY_VIEWS = ("bill", "models")
CUSTOM_MODEL = "custom"
_MOST_PREMIUM = 1_000

Rows = Annotated[str, Field(max_length=100_000)]
"""Rows of fields, as in `a:1,b:2`. A field's own `%`, `,` and `:` are percent-encoded."""


def _rows(text: str | None, width: int) -> list[list[str]]:
    """Each row is padded or cut to `width` fields."""
    rows = (row.split(":") + [""] * width for row in (text or "").split(",") if row)
    return [[re.sub("%(25|2C|3A)", lambda m: unquote(m[0]), f) for f in r[:width]] for r in rows]


def _prices(value: object) -> object:
    """The browser's store has them by model, and a link has them as rows."""
    if not isinstance(value, str):
        return value
    rows = _rows(value, 5)
    return {model: dict(zip(PriceForm.model_fields, rest, strict=True)) for model, *rest in rows}


_FLORES_CODES = checked_in_links(lambda text: [known_language(c) for (c,) in _rows(text, 1)])


class Workload(NamedTuple):
    requests: int
    fixed: int
    """Tokens that are the same in every language, such as an English system prompt."""
    input: int
    output: int
    cached_share: float = 0.0
    """Of the requests, those that find their fixed tokens in the provider's cache."""


class Options(PageOptions):
    tokenizer: TokenizerName = shared_tokenizer()
    view: View = setting("premium", is_essential=True)
    corpus: Short = ""
    """An upload's handle. Without it or `typed`, the text is FLORES-200."""
    typed: Text | None = None
    """A JSON list with a label and its lines for each language."""
    reference: Annotated[Short | None, _FLORES_CODES] = setting(
        None, is_essential=True, description="what premiums are against (default English)"
    )
    languages: Annotated[Rows | None, _FLORES_CODES] = setting(
        None,
        is_essential=True,
        description="codes or names, such as eng_Latn,hin_Deva (default all)",
    )
    unticked: list[Short] = setting([], in_link=False, max_length=4 * MAX_LANGUAGES)
    """In the user's own texts it takes the place of `languages`, and outlasts an upload."""
    focus: Annotated[Short | None, _FLORES_CODES] = setting(None, is_essential=True)
    before: TokenizerName = "cl100k_base"
    after: TokenizerName = "o200k_base"
    sentence: int = setting(1, ge=1)
    real: bool = False
    """The sentence is from FLORES-200, and not from the phrasebook."""
    model: Short = setting(default_model(), is_entered=True)
    requests: Short = setting("1,000,000", is_entered=True)
    fixed: Short = setting("500", is_entered=True)
    input: Short = setting("100", is_entered=True)
    output: Short = setting("200", is_entered=True)
    cached: Short = setting("0", is_entered=True)
    batch: bool = False
    mix: Rows | None = setting(None, is_entered=True)
    """Each row is a language, its share and perhaps its premium. None is the example mix."""
    premiums: Rows = setting("", is_entered=True)
    """Each row is a model, a language and a premium."""
    prices: Annotated[dict[Short, PriceForm], BeforeValidator(_prices)] = setting(
        {}, stored_as="prices", is_entered=True
    )

    def codes(self) -> list[str] | None:
        if self.languages is None:
            return None
        return [code.strip() for (code,) in _rows(self.languages, 1)[:MAX_LANGUAGES]]

    def workload(self) -> Workload:
        return Workload(
            typed_count(self.requests, "Requests a month", MOST_REQUESTS),
            typed_count(self.fixed, "Fixed tokens", MOST_TOKENS),
            typed_count(self.input, "Input tokens", MOST_TOKENS),
            typed_count(self.output, "Output tokens", MOST_TOKENS),
            (typed_number(self.cached, "The cache hit rate", 100, "%") or 0) / 100,
        )

    def typed_mix(self) -> list[tuple[str, str]]:
        return [(code, share) for code, share in _rows(self.mix, 2)[:MAX_LANGUAGES]]

    def typed_premiums(self) -> dict[tuple[str, str], str]:
        """They are keyed by model and language. One in the mix is for the chosen model."""
        in_mix = [[self.model, code, premium] for code, _, premium in _rows(self.mix, 3)]
        rows = in_mix + _rows(self.premiums, 3)
        return {(model, code): premium for model, code, premium in rows if premium}

    def check(self) -> None:
        premiums = self.typed_premiums()
        for model in (self.model, *self.prices, *(model for model, _ in premiums)):
            if model != CUSTOM_MODEL:
                known_model(model)
        self.workload()
        for code, share in self.typed_mix():
            typed_share(share, known_language(code))
        for (model, code), premium in premiums.items():
            typed_premium(premium, known_language(code), model)
        for model, form in self.prices.items():
            typed_rates(form, model)


def typed_share(typed: str, language: str) -> float | None:
    return typed_number(typed, f"The share of {language}", MOST_REQUESTS, "%")


def typed_premium(typed: str, language: str, model: str) -> float | None:
    field = f"The premium of {language} on {model}"
    if (premium := typed_number(typed, field, _MOST_PREMIUM, "×")) == 0:
        raise InputError(f"{field} must be above 0, or left empty.")
    return premium
