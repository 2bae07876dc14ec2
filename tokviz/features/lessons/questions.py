"""Questions about how a text is split, or a small vocabulary learned."""

from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from tokviz._wording import joined, plural
from tokviz.errors import InputError
from tokviz.render.cells import to_text
from tokviz.render.invisibles import as_plain_text
from tokviz.runtime.marking import NumberKey, OptionKey, PiecesKey
from tokviz.runtime.questions import (
    STRICT,
    Answer,
    Engines,
    Link,
    Name,
    OneTokenizer,
    Question,
    Text,
    link,
    quoted,
)
from tokviz.tokenizers.catalogue import find, title_of
from tokviz.tokenizers.engine import no_ids
from tokviz.tokenizers.split import Options, Split, split_text
from tokviz.tokenizers.summary import round_trip

_QUOTED_PIECES = 24


def _spelling(split: Split, token_id: int) -> str:
    if "byte-level" in split.engine.algorithm or split.engine.name == "bytes":
        return to_text(split.engine.surface(token_id))
    return split.piece(token_id)


def _pieces(split: Split) -> str:
    ids = split.spans.ids[:_QUOTED_PIECES].tolist()
    parts = [as_plain_text(_spelling(split, token), reveal=True) for token in ids]
    return " | ".join([*parts, "…"] if len(split) > len(ids) else parts)


class _OneText(OneTokenizer):
    text: Text
    add_special: bool = False
    parse_special: bool = False

    def _split(self, engines: Engines, text: str | None = None) -> Split:
        options = Options(self.add_special, self.parse_special)
        return split_text(engines[self.tokenizer], text or self.text, options)

    def _check_has_ids(self, engines: Engines) -> None:
        if not engines[self.tokenizer].has_ids:
            raise InputError(no_ids(self.tokenizer, "only its count can be asked for"))

    def view(self) -> Link:
        fields = self.model_dump(include={"tokenizer", "text", "add_special", "parse_special"})
        return link("explore", **fields)


class Count(_OneText):
    kind: Literal["count"]

    def answer(self, engines: Engines) -> Answer:
        split = self._split(engines)
        pieces = _pieces(split)
        is_readable = (
            split.engine.has_ids
            and len(split) <= _QUOTED_PIECES // 2
            and "‹" not in pieces
            and "|" not in self.text
        )
        working = (
            pieces
            if is_readable
            else f"{plural(len(self.text), 'character')}, {plural(len(split.data), 'byte')}"
        )
        return Answer(plural(len(split), "token"), working, NumberKey(len(split)))


class Pieces(_OneText):
    kind: Literal["pieces"]
    takes = "pieces, such as un do ing"

    def answer(self, engines: Engines) -> Answer:
        self._check_has_ids(engines)
        split = self._split(engines)
        # As they stand in the text, and as the answer spells them, which differs for [UNK].
        typed = [as_plain_text(to_text(split.data[t.start : t.end]).strip()) for t in split]
        spelled = [_spelling(split, token) for token in split.spans.ids.tolist()]
        prefix = "##" if "WordPiece" in split.engine.algorithm else ""
        unmarked = [
            as_plain_text(each.removeprefix(prefix).strip("▁ "), reveal=True) for each in spelled
        ]
        return Answer(_pieces(split), plural(len(split), "token"), PiecesKey([typed, unmarked]))


class _YesOrNo(_OneText):
    @property
    def options(self) -> list[str]:
        return ["Yes", "No"]

    def _verdict(self, holds: bool, working: str) -> Answer:
        word = self.options[not holds]
        return Answer(word, working, OptionKey([word]))


class Lossless(_YesOrNo):
    kind: Literal["lossless"]

    def answer(self, engines: Engines) -> Answer:
        self._check_has_ids(engines)
        split = self._split(engines)
        decoded = split.decode(split.spans.ids.tolist()).decode(errors="replace")
        return self._verdict(
            bool(round_trip(split).lossless), f"It decodes as {quoted(decoded[:200])}"
        )


class SameIds(_YesOrNo):
    kind: Literal["same_ids"]
    other: Text

    @field_validator("tokenizer")
    @classmethod
    def _has_ids(cls, name: str, info: ValidationInfo) -> str:
        entry = find(name)
        if info.context == STRICT and entry and entry.has_ids and entry.vocab_size is None:
            raise ValueError(
                f"{name} has no vocabulary, and numbers the words of each text anew. "
                "Choose a tokenizer with fixed ids, such as gpt2"
            )
        return name

    def answer(self, engines: Engines) -> Answer:
        self._check_has_ids(engines)
        splits = [self._split(engines, text) for text in (self.text, self.other)]
        first, second = (split.spans.ids.tolist() for split in splits)
        if engines[self.tokenizer].has_open_vocabulary:
            # Each text's words are numbered from the start, so only the words can be compared.
            words = [[split.piece(i) for i in split.spans.ids.tolist()] for split in splits]
            return self._verdict(words[0] == words[1], " against ".join(map(_pieces, splits)))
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
        return Answer(joined(best), f"Tokens: {working}", OptionKey(best))

    def view(self) -> Link:
        return link("compare", tokenizer=self.tokenizers, text=self.text, view="text")


QUESTIONS = (Count, Pieces, Lossless, SameIds, Fewest)
