"""What the Explore page may ask."""

from typing import Literal

from tokviz.ui.messages.base import LookUp, Name, Place, Question, Typed


class Source(Typed):
    """A text to split or, with `from_ids`, ids to decode."""

    tokenizer: Name
    from_ids: bool = False


class SplitRequest(Question, Source):
    op: Literal["split"]


class InspectRequest(LookUp):
    op: Literal["inspect"]
    token: Place


class ExplainRequest(LookUp):
    """About a token, or the token at a byte, or else one that tokviz picks."""

    is_slow = True
    op: Literal["explain"]
    lens: Literal["word", "pipeline", "stream"]
    token: Place | None = None
    byte: Place | None = None
    variant: Place | None = None
    """A near miss to replay in place of the word."""


class SplitExport(Source):
    op: Literal["split"]
    format: Literal["ids", "csv", "json", "html", "text"]
    reveal: bool = False
