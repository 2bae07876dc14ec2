"""What every kind of question has. Each computes its answer, and knows the view that shows it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tokviz.features.lessons.link_values import known_tokenizer
from tokviz.features.lessons.links import Link
from tokviz.features.lessons.marking import Key
from tokviz.render.invisibles import as_plain_text
from tokviz.tokenizers.engine import Engine

Engines = Mapping[str, Engine]
Name = Annotated[str, AfterValidator(known_tokenizer)]
Text = Annotated[str, Field(min_length=1, max_length=2_000)]


@dataclass(frozen=True)
class Answer:
    text: str
    working: str
    """The figures behind it."""
    key: Key
    """What marks a prediction."""


def quoted(text: str) -> str:
    return f"“{as_plain_text(text)}”"


class Question(BaseModel, ABC):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)
    ask: Text
    explain: str = Field(default="", max_length=2_000)
    takes: ClassVar[str] = "a number"
    """What a guess is, where there are no options."""

    @property
    def tokenizer_names(self) -> list[str]:
        return []

    @property
    def options(self) -> list[str]:
        return []

    @abstractmethod
    def answer(self, engines: Engines) -> Answer: ...

    @abstractmethod
    def view(self) -> Link: ...


class OneTokenizer(Question):
    tokenizer: Name

    @property
    def tokenizer_names(self) -> list[str]:
        return [self.tokenizer]
