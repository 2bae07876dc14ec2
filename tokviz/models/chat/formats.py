"""Defines chat formats, each of which takes a request and returns its prompt's text or tokens."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from tokviz.errors import InputError
from tokviz.files.chat_settings import ChatSettings
from tokviz.models.chat.request import Request
from tokviz.tokenizers.alignment import Surfaces
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import SPECIAL, end_to_end
from tokviz.tokenizers.split import Options, Split, split_text


class RefusalError(InputError):
    """The format will not take this request. The message quotes the format's own reason."""


class ChatFormat(ABC):
    title: str
    source: str
    """This sentence tells the user where the ids come from."""
    is_estimate = False
    is_borrowed = False
    has_generation_prompt = True
    settings = ChatSettings()

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def encode(self, request: Request, generation: bool) -> Split:
        """Encodes the prompt's text, with its markers parsed and nothing added."""
        prompt = self.render(request, generation)
        return split_text(self.engine, prompt, Options(parse_special=True))

    @abstractmethod
    def render(self, request: Request, generation: bool) -> str:
        """Returns the prompt's text, which may be cheaper than encoding it."""

    def notes(self, request: Request) -> list[str]:
        """Tells the user of any choices that had to be made for this request."""
        return []

    @property
    def control_texts(self) -> Sequence[str]:
        """Each of these texts is a single token in the model that the format was made for."""
        return ()


class IdFormat(ChatFormat):
    """The maker's encoder gives ids, and the prompt is their text."""

    @abstractmethod
    def _ids(self, request: Request, generation: bool) -> list[int]: ...

    def encode(self, request: Request, generation: bool) -> Split:
        ids = np.array(self._ids(request, generation), np.int64)
        surfaces = Surfaces(ids, self.engine.surface)
        spans = end_to_end(ids, surfaces.widths)
        spans.flags[np.isin(ids, list(self.engine.specials.values()))] |= SPECIAL
        data = b"".join(surfaces.items())
        return Split(self.engine, data.decode(), data, spans, Options(parse_special=True))

    def render(self, request: Request, generation: bool) -> str:
        return self.encode(request, generation).text


class BorrowedFormat(ChatFormat):
    """Renders one model's prompt, and encodes it with another model's tokenizer."""

    is_borrowed = True

    def __init__(self, engine: Engine, lender: ChatFormat) -> None:
        super().__init__(engine)
        self._lender = lender
        self.title = lender.title
        self.source = f"The prompt of {lender.title} is encoded as text by {engine.name}."
        self.has_generation_prompt = lender.has_generation_prompt

    def render(self, request: Request, generation: bool) -> str:
        return self._lender.render(request, generation)

    def notes(self, request: Request) -> list[str]:
        return self._lender.notes(request)

    @property
    def control_texts(self) -> Sequence[str]:
        return [*self._lender.engine.specials, *self._lender.engine.added]
