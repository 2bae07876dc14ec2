"""A lesson's question about which of some tokens is the least trained."""

from typing import Literal

from pydantic import Field

from tokviz.errors import InputError
from tokviz.features.glitch.model import shipped
from tokviz.runtime.marking import OptionKey
from tokviz.runtime.questions import Answer, Engines, Link, Question, Text, link, quoted


class LeastTrained(Question):
    kind: Literal["least_trained"]
    model: Literal["gpt2", "pythia", "smollm2"]
    tokens: list[Text] = Field(min_length=2, max_length=8)

    @property
    def tokenizer_names(self) -> list[str]:
        return [self.model]

    @property
    def options(self) -> list[str]:
        return [*map(quoted, self.tokens)]

    def answer(self, engines: Engines) -> Answer:
        ids, counts = engines[self.model].encode_many(self.tokens)
        survey = shipped(self.model).survey
        ranks = {}
        for option, count, token in zip(self.options, counts, ids.tolist(), strict=False):
            if count != 1 or survey.category(token) != "ordinary":
                raise InputError(f"{option} is not one ordinary token of {self.model}.")
            ranks[option] = survey.rank(token)
        ranks = dict(sorted(ranks.items(), key=lambda each: each[1]))
        first = next(iter(ranks))
        working = ", ".join(f"{option} {rank:,}" for option, rank in ranks.items())
        return Answer(first, f"Ranks, from the least trained: {working}", OptionKey([first]))

    def view(self) -> Link:
        return link("glitch", model=self.model)
