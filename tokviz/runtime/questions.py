"""`Question`, the base of what a lesson may ask. A page declares the kinds that it can show."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar
from urllib.parse import urlencode

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tokviz.render.invisibles import as_plain_text
from tokviz.runtime.marking import Key
from tokviz.runtime.options import known_tokenizer
from tokviz.tokenizers.engine import Engine

STRICT = "strict"
"""The validation context in which a mistake that still lets a lesson open is an error too."""

Engines = Mapping[str, Engine]
Name = Annotated[str, AfterValidator(known_tokenizer)]
Text = Annotated[str, Field(min_length=1, max_length=2_000)]


class Link(BaseModel):
    """A page, with its link parameters as further fields."""

    model_config = ConfigDict(extra="allow", frozen=True)
    page: str

    def pairs(self) -> list[tuple[str, Any]]:
        given = (self.model_extra or {}).items()
        return [(name, each) for name, v in given for each in (v if isinstance(v, list) else [v])]

    @property
    def query(self) -> str:
        pairs = [(name, int(v) if isinstance(v, bool) else v) for name, v in self.pairs()]
        # With no parameter at all, a page would open as the visitor last left it.
        return urlencode(pairs or [("view", "")])

    @property
    def href(self) -> str:
        """Its address, as seen from the Lessons page."""
        return f"./{'' if self.page == 'explore' else self.page}?{self.query}"


def link(page: str, **parameters: object) -> Link:
    """A parameter that is False is left out."""
    return Link(page=page, **{name: v for name, v in parameters.items() if v is not False})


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
    """A subclass has a `kind`, computes its answer, and knows the view that shows it."""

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
