"""What the Chunks page may ask."""

from typing import Literal

from tokviz.features.chunks.boundaries import Unit
from tokviz.ui.messages.base import Name, Place, Question, Typed


class ChunksSource(Typed):
    tokenizer: Name
    size: Name
    overlap: Name = ""
    unit: Unit = "tokens"


class ChunksRequest(Question, ChunksSource):
    op: Literal["chunks"]
    first: Place = 0
    """The chunk at which the text is shown."""


class ChunksExport(ChunksSource):
    op: Literal["chunks"]
    format: Literal["jsonl"]
