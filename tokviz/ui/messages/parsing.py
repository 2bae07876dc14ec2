"""From JSON to one of the requests."""

import json
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from tokviz.errors import InputError
from tokviz.ui.messages.base import Place, WindowRequest
from tokviz.ui.messages.chat import ChatExport, ChatRequest
from tokviz.ui.messages.chunks import ChunksExport, ChunksRequest
from tokviz.ui.messages.compare import (
    CompareRequest,
    ComparisonExport,
    SpeedRequest,
    VersionsExport,
    VersionsRequest,
)
from tokviz.ui.messages.explore import (
    ExplainRequest,
    InspectRequest,
    SplitExport,
    SplitRequest,
)
from tokviz.ui.messages.glitch import GlitchExport, GlitchRequest
from tokviz.ui.messages.languages import (
    LanguagesExport,
    LanguagesRequest,
)
from tokviz.ui.messages.lessons import LessonExport, LessonRequest
from tokviz.ui.messages.numbers import NumbersExport, NumbersRequest
from tokviz.ui.messages.train import TrainingExport
from tokviz.ui.messages.vocabulary import VocabularyExport, VocabularyRequest

_T = TypeVar("_T")
_Questions = (
    LessonRequest
    | VocabularyRequest
    | ChatRequest
    | ChunksRequest
    | NumbersRequest
    | GlitchRequest
    | SplitRequest
    | CompareRequest
    | VersionsRequest
    | LanguagesRequest
)
LiveRequest = _Questions | WindowRequest | InspectRequest | ExplainRequest | SpeedRequest
Export = (
    LessonExport
    | VocabularyExport
    | ChatExport
    | ChunksExport
    | GlitchExport
    | NumbersExport
    | SplitExport
    | ComparisonExport
    | VersionsExport
    | TrainingExport
    | LanguagesExport
)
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
