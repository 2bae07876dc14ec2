"""A lesson's question about the parameters that a vocabulary takes."""

from typing import Literal

from pydantic import Field

from tokviz.features.vocabulary.sizes import abridged
from tokviz.runtime.marking import NumberKey
from tokviz.runtime.questions import Answer, Engines, Link, Question, link


class Parameters(Question):
    kind: Literal["parameters"]
    entries: int = Field(ge=1, le=10**8)
    width: int = Field(ge=1, le=10**6)
    takes = "a number of millions"

    def answer(self, engines: Engines) -> Answer:
        size = self.entries * self.width
        return Answer(
            abridged(size),
            f"{self.entries:,} × {self.width:,} = {size:,}",
            NumberKey(size, is_count=False, usual_scale=10**6),
        )

    def view(self) -> Link:
        return link(
            "vocabulary", view="calculator", entries=self.entries, width=self.width, rest=""
        )
