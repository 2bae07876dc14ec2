"""From JSON to one of the requests."""

import json
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from tokviz.errors import InputError
from tokviz.ui.messages.base import Place, Question

_T = TypeVar("_T")
LiveRequest = Question
Export = Question
LIVE: TypeAdapter[LiveRequest] = TypeAdapter(LiveRequest)
EXPORT: TypeAdapter[Export] = TypeAdapter(Export)
MANIFEST: TypeAdapter[list[tuple[str, int]]] = TypeAdapter(
    Annotated[list[tuple[Annotated[str, Field(max_length=1_000)], Place]], Field(min_length=1)]
)


def parse(shape: TypeAdapter[_T], raw: str | bytes) -> _T:
    try:
        return shape.validate_python(json.loads(raw))
    except (ValidationError, ValueError, RecursionError) as error:
        raise InputError("The request is not one that this page sends. Reload the page.") from error
