"""From JSON to one of the requests."""

import json
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from tokviz.errors import InputError
from tokviz.features.languages.options import LanguagesExport, LanguagesRequest
from tokviz.ui.messages.base import Place

_T = TypeVar("_T")
_Questions = LanguagesRequest
LiveRequest = _Questions
Export = LanguagesExport
LIVE: TypeAdapter[LiveRequest] = TypeAdapter(Annotated[LiveRequest, Field(discriminator="op")])
EXPORT: TypeAdapter[Export] = TypeAdapter(Annotated[Export, Field(discriminator="op")])
MANIFEST: TypeAdapter[list[tuple[str, int]]] = TypeAdapter(
    Annotated[list[tuple[Annotated[str, Field(max_length=1_000)], Place]], Field(min_length=1)]
)


def parse(shape: TypeAdapter[_T], raw: str | bytes) -> _T:
    try:
        return shape.validate_python(json.loads(raw))
    except (ValidationError, ValueError, RecursionError) as error:
        raise InputError("The request is not one that this page sends. Reload the page.") from error
