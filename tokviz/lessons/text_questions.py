"""Questions about how a text is split, or a small vocabulary learned."""

from typing import Annotated, Literal

from pydantic import Field

from tokviz._wording import joined, plural
from tokviz.analysis.round_trip import round_trip
from tokviz.analysis.training import MergeTraining, Setup, train
from tokviz.errors import InputError
from tokviz.lessons.links import Link, link
from tokviz.lessons.questions import (
    Answer,
    Engines,
    Name,
    OneTokenizer,
    Question,
    Text,
    quoted,
)
from tokviz.render.cells import to_text
from tokviz.render.invisibles import as_plain_text
from tokviz.tokenizers.catalogue import title_of
from tokviz.tokenizers.split import Options, Split, split_text

_QUOTED_PIECES = 24


def _pieces(split: Split) -> str:
    def shown(token_id: int) -> str:
        if "byte-level" in split.engine.algorithm or split.engine.name == "bytes":
            return to_text(split.engine.surface(token_id))
        return split.piece(token_id)

    ids = split.spans.ids[:_QUOTED_PIECES].tolist()
    parts = [as_plain_text(shown(token), reveal=True) for token in ids]
    return " | ".join(parts + ["…"] * (len(split) > len(ids)))


class _OneText(OneTokenizer):
    text: Text
    add_special: bool = False
    parse_special: bool = False

    def _split(self, engines: Engines, text: str | None = None) -> Split:
        options = Options(self.add_special, self.parse_special)
        return split_text(engines[self.tokenizer], text or self.text, options)

    def view(self) -> Link:
        fields = self.model_dump(include={"tokenizer", "text", "add_special", "parse_special"})
        return link("explore", **fields)


class Count(_OneText):
    kind: Literal["count"]

    def answer(self, engines: Engines) -> Answer:
        split = self._split(engines)
        pieces = _pieces(split)
        is_readable = (
            len(split) <= _QUOTED_PIECES // 2 and "‹" not in pieces and "|" not in self.text
        )
        working = (
            pieces
            if is_readable
            else f"{plural(len(self.text), 'character')}, {plural(len(split.data), 'byte')}"
        )
        return Answer(plural(len(split), "token"), working, len(split))


class Pieces(_OneText):
    kind: Literal["pieces"]
    takes = "pieces, such as un do ing"

    def answer(self, engines: Engines) -> Answer:
        split = self._split(engines)
        texts = (to_text(split.data[token.start : token.end]).strip() for token in split)
        return Answer(
            _pieces(split), plural(len(split), "token"), accepted=["|".join(filter(None, texts))]
        )


class _YesOrNo(_OneText):
    @property
    def options(self) -> list[str]:
        return ["Yes", "No"]

    def _verdict(self, holds: bool, working: str) -> Answer:
        word = self.options[not holds]
        return Answer(word, working, accepted=[word])


class Lossless(_YesOrNo):
    kind: Literal["lossless"]

    def answer(self, engines: Engines) -> Answer:
        split = self._split(engines)
        decoded = split.decode(split.spans.ids.tolist()).decode(errors="replace")
        return self._verdict(round_trip(split).lossless, f"It decodes as {quoted(decoded[:200])}")


class SameIds(_YesOrNo):
    kind: Literal["same_ids"]
    other: Text

    def answer(self, engines: Engines) -> Answer:
        first, second = (
            self._split(engines, t).spans.ids.tolist() for t in (self.text, self.other)
        )
        return self._verdict(first == second, f"{first[:12]} and {second[:12]}")

    def view(self) -> Link:
        fields = self.model_dump(include={"tokenizer", "text", "add_special", "parse_special"})
        return link("compare", revised=self.other, **fields)


class Fewest(Question):
    kind: Literal["fewest"]
    tokenizers: list[Name] = Field(min_length=2, max_length=8)
    text: Text

    @property
    def tokenizer_names(self) -> list[str]:
        return self.tokenizers

    @property
    def options(self) -> list[str]:
        return [*map(title_of, self.tokenizers)]

    def answer(self, engines: Engines) -> Answer:
        counts = {
            title_of(n): len(split_text(engines[n], self.text, Options())) for n in self.tokenizers
        }
        best = [title for title, count in counts.items() if count == min(counts.values())]
        working = ", ".join(f"{title} {count:,}" for title, count in counts.items())
        return Answer(joined(best), f"Tokens: {working}", accepted=best)

    def view(self) -> Link:
        return link("compare", tokenizer=self.tokenizers, text=self.text, view="text")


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
        working += f". It ties with {plural(step.ties - 1, 'other pair')}, and comes first" * (
            step.ties > 1
        )
        halves = [half.removeprefix("##") for half in pair[:2]]
        return Answer(
            f"{pair.left} + {pair.right}", working, accepted=["|".join(halves), "".join(halves)]
        )

    def view(self) -> Link:
        place = {"step": self.number - 1, "beat": 2, "merges": max(6, self.number + 2)}
        return link("train", text=self._table, algorithm=self.algorithm, **place)
