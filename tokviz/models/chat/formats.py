"""Defines chat formats, each of which takes a request and returns its prompt's text or tokens."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tokviz.errors import InputError
from tokviz.files.chat_settings import ChatSettings
from tokviz.models.chat.images import image_tokens
from tokviz.models.chat.pieces import IMAGES, Layout, Piece, lay_out, stand_in
from tokviz.models.listing import Framing
from tokviz.models.requests.request import Image, Request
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
    is_private = False
    """If true, the maker's API builds the prompt, in a form that it does not publish."""
    is_borrowed = False
    has_generation_prompt = True
    takes: tuple[str, ...] = ()
    """It has a place for these of "schema", "reasoning" and "settings"."""
    settings = ChatSettings()

    def __init__(self, engine: Engine, framing: Framing | None = None) -> None:
        self.engine = engine
        self.framing = framing or Framing("")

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

    def error(self, request: Request) -> str:
        """Says how far off its count of this request may be, or nothing if it is exact."""
        return ""

    @property
    def control_texts(self) -> Sequence[str]:
        """Each of these texts is a single token in the model that the format was made for."""
        return ()

    def image_pieces(self, images: Iterable[Image]) -> Iterator[Piece]:
        """An image of unknown size counts the least that it can."""
        for image in images if self.framing.images else ():
            size = " ({}×{})".format(*image.size) if image.size else ""
            least, _ = image_tokens(self.framing.images, image)
            yield stand_in(f"image {image.number}{size}", least, IMAGES)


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


class RuleFormat(ChatFormat):
    """A rule lists the prompt's pieces, and so knows whose each token is."""

    is_private = True
    takes: tuple[str, ...] = ("schema",)

    @abstractmethod
    def _pieces(self, request: Request, generation: bool) -> Iterable[Piece]: ...

    def lay_out(self, request: Request, generation: bool) -> Layout:
        return lay_out(self.engine, list(self._pieces(request, generation)))

    def encode(self, request: Request, generation: bool) -> Split:
        return self.lay_out(request, generation).split

    def render(self, request: Request, generation: bool) -> str:
        return self.encode(request, generation).text


class BareInputs(RuleFormat):
    """Texts to embed or to complete have no chat around them."""

    title = "bare input"
    source = "Each input is counted alone, with no chat format around it."
    has_generation_prompt = False
    takes = ()

    def _pieces(self, request: Request, generation: bool) -> Iterator[Piece]:
        for index, message in enumerate(request.messages):
            yield from (Piece(text, index) for text in message.parts)
        for length in request.given_ids:
            yield stand_in("given ids", length)

    def error(self, request: Request) -> str:
        return "" if self.engine.has_ids else "The tokenizer is an unofficial reconstruction."


class BorrowedFormat(ChatFormat):
    """Renders one model's prompt, and encodes it with another model's tokenizer."""

    is_borrowed = True

    def __init__(self, engine: Engine, lender: ChatFormat) -> None:
        super().__init__(engine)
        self._lender = lender
        self.title, self.takes = lender.title, lender.takes
        self.source = f"The prompt of {lender.title} is encoded as text by {engine.name}."
        self.has_generation_prompt = lender.has_generation_prompt

    def render(self, request: Request, generation: bool) -> str:
        return self._lender.render(request, generation)

    def notes(self, request: Request) -> list[str]:
        return self._lender.notes(request)

    @property
    def control_texts(self) -> Sequence[str]:
        return [*self._lender.engine.specials, *self._lender.engine.added]
