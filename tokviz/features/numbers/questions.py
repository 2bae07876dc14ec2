"""A lesson's question about how many integers are one token."""

from typing import Literal

from pydantic import Field

from tokviz.features.numbers.groups import patterns
from tokviz.runtime.marking import NumberKey
from tokviz.runtime.questions import Answer, Engines, Link, OneTokenizer, link


class WholeNumbers(OneTokenizer):
    kind: Literal["whole_numbers"]
    below: int = Field(ge=10, le=100_000)

    def answer(self, engines: Engines) -> Answer:
        found = patterns(engines[self.tokenizer], [*map(str, range(self.below))])
        whole = sum(len(pattern) == 1 for pattern in found)
        return Answer(f"{whole:,}", f"Of the integers 0 to {self.below - 1:,}", NumberKey(whole))

    def view(self) -> Link:
        span = {"from": 0, "to": self.below - 1}
        return link("numbers", view="map", tokenizer=self.tokenizer, **span)
