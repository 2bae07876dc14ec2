"""What the Vocabulary page may ask."""

from typing import Literal

from pydantic import Field

from tokviz.features.vocabulary.search import Mode
from tokviz.features.vocabulary.trainers import Algorithm
from tokviz.ui.messages.base import Name, Place, Question, Typed

View = Literal[
    "search",
    "makeup",
    "longest",
    "overlap",
    "vectors",
    "calculator",
    "tradeoff",
    "train",
    "mix",
    "extend",
]


class VocabularySource(Typed):
    """`text` is the one whose vectors are shown, and numbers are as they were typed."""

    view: View
    tokenizer: Name
    other: Name = ""
    model: Name = ""
    base: Name = ""
    search: Name = ""
    mode: Mode = "text"
    script: Name = ""
    kind: Name = ""
    shortest: Name = ""
    longest: Name = ""
    entries: Name = ""
    width: Name = ""
    tied: bool = False
    bits: Literal["32", "16", "8", "4"] = "16"
    rest: Name = ""
    corpus: Name = ""
    """An upload's handle, or nothing for the sample."""
    algorithm: Algorithm = "byte-bpe"
    size: Name = ""
    translations: Name = ""
    """An upload's handle, or nothing for FLORES-200."""
    first: Name = ""
    second: Name = ""
    share: Name = ""
    mix_size: Name = ""
    top: Name = ""
    terms: str = ""
    """The user's own list."""
    ticks: dict[Name, bool] = Field(default={}, max_length=2_000)
    """Terms that the user has ticked or unticked."""
    row_width: Name = ""


class VocabularyRequest(Question, VocabularySource):
    op: Literal["vocabulary"]
    offset: Place = 0
    go: bool = False
    """The user has agreed to a download, or to long work."""
    paused: bool = False
    tab: Name = ""
    """The browser tab, which owns the runs that it starts."""
    cancel: Name = ""
    """The id of a run to end."""


class VocabularyExport(VocabularySource):
    op: Literal["vocabulary"]
    format: Literal["csv", "png", "svg", "json", "zip", "txt"]
