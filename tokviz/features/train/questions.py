"""A lesson's question about which pair a trainer merges next."""

from typing import Annotated, Literal

from pydantic import Field

from tokviz._wording import plural
from tokviz.errors import InputError
from tokviz.features.train.training import MergeTraining, Setup, train
from tokviz.runtime.marking import PairKey
from tokviz.runtime.questions import Answer, Engines, Link, Question, link


class Merge(Question):
    kind: Literal["merge"]
    words: dict[
        Annotated[str, Field(pattern=r"^\S{1,40}$")], Annotated[int, Field(ge=1, le=10_000)]
    ] = Field(min_length=1, max_length=100)
    algorithm: Literal["bpe", "wordpiece"] = "bpe"
    number: int = Field(default=1, ge=1, le=200)
    takes = "two symbols, such as a b"

    @property
    def _table(self) -> str:
        return "\n".join(f"{word}\t{count}" for word, count in self.words.items())

    def answer(self, engines: Engines) -> Answer:
        training = train(self._table, Setup(self.algorithm, limit=self.number))
        if not isinstance(training, MergeTraining) or len(training.steps) < self.number:
            raise InputError(f"These words run out of pairs before merge {self.number}.")
        step = training.steps[-1]
        pair = step.winner
        working = f"It occurs {plural(pair.occurrences, 'time')}"
        if self.algorithm == "wordpiece":
            working += (
                f", for a score of {pair.occurrences} ÷ ({pair.left_count} × {pair.right_count})"
            )
        if step.ties > 1:
            working += f". It ties with {plural(step.ties - 1, 'other pair')}, and comes first"
        key = PairKey(pair.left, pair.right, self._table == self._table.lower())
        return Answer(f"{pair.left} + {pair.right}", working, key)

    def view(self) -> Link:
        place = {"step": self.number - 1, "beat": 2, "merges": max(6, self.number + 2)}
        return link("train", text=self._table, algorithm=self.algorithm, **place)
