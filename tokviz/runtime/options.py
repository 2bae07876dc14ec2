"""`PageOptions`, the one list of a page's settings, and the types that its fields are made of.

A field's name is also its name in socket messages, links, lessons and the page's HTML.
"""

import re
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
)

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz._paths import read_asset
from tokviz._wording import joined
from tokviz.errors import InputError, brief
from tokviz.files.remote import HUB_REPO
from tokviz.models.weights import picker_rows
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.split import Options as SplitOptions

OPENING_TEXT = read_asset("shared/opening.txt").removesuffix("\n")
_FROM_LINK = "link"
_SHORT_CHARS = 300
_SWITCH_WORDS = {"0": False, "false": False, "1": True, "true": True}


def setting(
    default: Any,
    *,
    in_link: bool = True,
    stored_as: str | None = None,
    is_entered: bool = False,
    is_essential: bool = False,
    **field: Any,
) -> Any:
    """Declare a field that needs more than a default. The rest goes to pydantic's `Field`.

    `in_link` is False for what is no link parameter.
    `stored_as` is a name in the browser's store that other pages may use too.
    `is_entered` values take work to type, so a link replaces one only with a way back.
    A lesson whose widget has a wrong value for an `is_essential` one does not open.
    """
    extra = {
        "inLink": in_link,
        "storedAs": stored_as,
        "isEntered": is_entered,
        "isEssential": is_essential,
    }
    return Field(default, json_schema_extra=dict(extra), **field)


def checked_in_links(check: Callable[[Any], object]) -> AfterValidator:
    """A check that a lesson's links get ahead of time. On a page, the answer names the mistake."""

    def validate(value: Any, info: ValidationInfo) -> Any:
        if info.context == _FROM_LINK:
            check(value)
        return value

    return AfterValidator(validate)


def choices_hint(given: str, known: Collection[str]) -> str:
    close = get_close_matches(given[:100], known, n=1)
    return f"Did you mean {close[0]}?" if close else f"There are {joined([*filter(None, known)])}."


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} cannot be “{brief(value, 30)}”. {choices_hint(value, choices)}")


def known_tokenizer(name: str) -> str:
    if not (catalogue.find(name) or HUB_REPO.fullmatch(name)):
        nearest = catalogue.nearest(name)
        advice = f"Did you mean {nearest}?" if nearest else "`tokviz list` has the names."
        raise InputError(f"there is no tokenizer called “{brief(name, 60)}”. {advice}")
    return name


def _known_model(name: str) -> None:
    if not HUB_REPO.fullmatch(name):
        check_choice("model", name, [str(row["key"]) for row in picker_rows()])


def _text(value: object) -> str:
    """pydantic's own string would refuse a lone surrogate before we could say where it is."""
    if not isinstance(value, str):
        raise ValueError("a text must be a string")
    # A character takes at most four bytes, so most texts need not be encoded to be measured.
    could_be_larger = 4 * len(value) > MAX_TEXT_BYTES and not value.isascii()
    size = len(value.encode(errors="surrogatepass")) if could_be_larger else len(value)
    check_size(size, MAX_TEXT_BYTES, "The text")
    return value


Text = Annotated[str, PlainValidator(_text), WithJsonSchema({"type": "string", "format": "text"})]
"""A user's text. A link that has none leaves it as it is."""
Short = Annotated[str, Field(max_length=_SHORT_CHARS)]
"""A name, or a number as it was typed."""
TokenizerName = Annotated[
    Short,
    checked_in_links(known_tokenizer),
    WithJsonSchema({"type": "string", "format": "tokenizer", "maxLength": _SHORT_CHARS}),
]
ModelName = Annotated[Short, Field(min_length=1), checked_in_links(_known_model)]
"""A model with open weights."""
Place = Annotated[int, Field(ge=0)]
"""A count or an index that a script sets. A number that the user types is `Short`."""


def shared_tokenizer() -> Any:
    """The tokenizer that follows the user from page to page."""
    return setting(catalogue.DEFAULT, stored_as="tokenizer", is_essential=True)


def shared_text() -> Any:
    """The text that follows the user from page to page."""
    return setting(OPENING_TEXT, stored_as="text")


class PageOptions(BaseModel):
    """Every field has a default, and the defaults are the example that the page opens on."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)

    def check(self) -> None:
        """Raise the InputError that `answer` would raise for the numbers as they were typed."""

    @classmethod
    @cache
    def described(cls) -> dict[str, dict[str, Any]]:
        """Each field's JSON schema, by its name in messages. The browser is given the same."""
        if lacking := [name for name, field in cls.model_fields.items() if field.is_required()]:
            raise TypeError(f"Every option needs a default, and {joined(lacking)} has none.")
        schema = cls.model_json_schema()["properties"]
        defaults = cls().model_dump(mode="json", by_alias=True)
        described = {}
        for name, default in defaults.items():
            field = dict(schema[name])
            field.pop("title", None)
            # A field that may be None is described by its other type.
            other = field.pop("anyOf", [{}])[0]
            described[name] = {"inLink": True, **other, **field, "default": default}
        return described

    @classmethod
    def link_parameters(cls) -> list[str]:
        return [name for name, field in cls.described().items() if field["inLink"]]

    @classmethod
    def from_link(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """The options that a link asks for. assets/shared/options.js reads them by the same rules.

        A value that the browser would pass over in silence raises an InputError here.
        """
        values: dict[str, Any] = {}
        for name, text in pairs:
            field = cls.described()[name]
            if field["type"] == "array":
                values.setdefault(name, []).append(_from_text(name, field["items"], text))
            else:
                values.setdefault(name, _from_text(name, field, text))
        try:
            return cls.model_validate(values, context=_FROM_LINK)
        except ValidationError as error:
            first = error.errors()[0]
            own = first.get("ctx", {}).get("error")
            raise InputError(str(own or f"{first['loc'][0]}: {first['msg']}")) from error


def _from_text(name: str, field: dict[str, Any], text: str) -> str | int | bool:
    if field["type"] == "boolean":
        if text.lower() not in _SWITCH_WORDS:
            raise InputError(f"{name} cannot be “{brief(text, 30)}”. It is true or false")
        return _SWITCH_WORDS[text.lower()]
    if field["type"] == "integer":
        least = field.get("minimum", 0)
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
            kind = f"a whole number from {least}" if least else "a whole number"
            raise InputError(f"{name} cannot be “{brief(text, 30)}”. It is {kind}")
        return int(text)
    if "enum" in field:
        check_choice(name, text, field["enum"])
    return text


class SpecialTokenOptions(PageOptions):
    """For a page with the two switches for special tokens."""

    add_special: bool = setting(
        False, stored_as="addSpecial", description="add the model's special tokens"
    )
    parse_special: bool = setting(
        False, stored_as="parseSpecial", description="read special-token text as special tokens"
    )

    @property
    def splitting(self) -> SplitOptions:
        return SplitOptions(self.add_special, self.parse_special)
