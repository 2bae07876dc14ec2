"""Questions about a model: its chat format, its premiums, its numbers and its embeddings."""

import json
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from tokviz._wording import times
from tokviz.errors import InputError, brief
from tokviz.features.chat.account import size_of
from tokviz.features.glitch.subject import shipped
from tokviz.features.languages.study import Study
from tokviz.features.lessons.link_values import known_language, known_tokenizer
from tokviz.features.lessons.links import Link, link
from tokviz.features.lessons.marking import NumberKey, OptionKey
from tokviz.features.lessons.questions import Answer, Engines, OneTokenizer, Question, Text, quoted
from tokviz.features.numbers.groups import patterns
from tokviz.features.vocabulary.sizes import abridged
from tokviz.files.translations.registry import ENGLISH, WIDELY_SPOKEN
from tokviz.models.chat.choosing import own_format
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.chat.request import read_request
from tokviz.tokenizers import catalogue


class Chat(OneTokenizer):
    kind: Literal["chat"]
    system: str = Field(default="", max_length=2_000)
    user: Text

    @property
    def _request(self) -> str:
        said = {"system": self.system, "user": self.user}.items()
        return json.dumps(
            [{"role": r, "content": text} for r, text in said if text], ensure_ascii=False
        )

    def answer(self, engines: Engines) -> Answer:
        engine = engines[self.tokenizer]
        if (chat := own_format(engine, engine.name)) is None:
            raise InputError(f"{engine.name} has no chat template.")
        prompt = build_prompt(chat, read_request(self._request), generation=True)
        working = (
            f"{len(prompt) - prompt.overhead:,} yours, and {prompt.overhead:,} added by the format"
        )
        return Answer(size_of(prompt).capitalize(), working, NumberKey(len(prompt)))

    def view(self) -> Link:
        return link("chat", tokenizer=self.tokenizer, text=self._request)


def _measured_tokenizer(name: str) -> str:
    entry = catalogue.find(known_tokenizer(name))
    if not (entry and entry.listed and entry.is_subword):
        raise ValueError(
            f"only the catalogue's subword tokenizers have figures, and not {brief(name, 60)}"
        )
    return entry.name


class Premium(Question):
    kind: Literal["premium"]
    tokenizer: Annotated[str, AfterValidator(_measured_tokenizer)]
    language: Annotated[str, AfterValidator(known_language)]

    def answer(self, engines: Engines) -> Answer:
        found = Study().premiums(self.tokenizer, ENGLISH)[self.language]
        if found.usable is None:
            raise InputError(
                f"{self.tokenizer} loses too much {found.language.name} for a premium."
            )
        working = (
            f"{found.tokens:,} tokens against {found.reference_tokens:,} in English, on FLORES-200"
        )
        key = NumberKey(found.usable, "×", tolerance=0.15, is_count=False)
        return Answer(times(found.usable), working, key)

    def view(self) -> Link:
        codes = ",".join(dict.fromkeys([*WIDELY_SPOKEN, self.language]))
        return link("languages", tokenizer=self.tokenizer, focus=self.language, languages=codes)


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
