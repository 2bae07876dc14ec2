"""What the Numbers page may ask."""

from typing import Literal

from pydantic import Field

from tokviz._limits import MAX_COMPARED
from tokviz.features.numbers.arithmetic import Operation
from tokviz.features.numbers.maps import Colouring
from tokviz.ui.messages.base import Name, Question, Typed


class NumbersSource(Typed):
    """`text` holds the typed numbers, and the other numbers are as typed too."""

    tokenizers: list[Name] = Field(min_length=1, max_length=MAX_COMPARED)
    view: Literal["split", "map", "years", "length", "arithmetic", "formats"] = "split"
    leading_space: bool = False
    commas: bool = False
    mapped: Name = ""
    start: Name = ""
    end: Name = ""
    colouring: Colouring = "count"
    first: Name = ""
    second: Name = ""
    operation: Operation = "sum"


class NumbersRequest(Question, NumbersSource):
    op: Literal["numbers"]
    retry: bool = False


class NumbersExport(NumbersSource):
    op: Literal["numbers"]
    format: Literal["csv", "png", "svg"]
