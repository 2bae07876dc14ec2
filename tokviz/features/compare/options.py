"""What the Compare page may ask."""

from typing import Literal

from pydantic import Field, SkipValidation

from tokviz._limits import MAX_COMPARED
from tokviz.features.compare.columns import AlignedName
from tokviz.ui.messages.base import LookUp, Name, Place, Question, Typed


class ComparisonSource(Typed):
    tokenizers: list[Name] = Field(min_length=1, max_length=MAX_COMPARED)
    baseline: Place = 0
    view: AlignedName = "pieces"


class VersionsSource(Typed):
    tokenizer: Name
    revised: SkipValidation[str]


class CompareRequest(Question, ComparisonSource):
    op: Literal["compare"]
    retry: list[Name] = Field(default=[], max_length=MAX_COMPARED)
    """Tokenizers to load again after a failure."""


class VersionsRequest(Question, VersionsSource):
    op: Literal["versions"]
    caret_in_revised: bool = False


class SpeedRequest(LookUp):
    is_slow = True
    op: Literal["speed"]


class ComparisonExport(ComparisonSource):
    op: Literal["compare"]
    format: Literal["csv", "html"]


class VersionsExport(VersionsSource):
    op: Literal["versions"]
    format: Literal["csv", "html"]
