"""What the browser may ask. assets/js/protocol.d.ts describes the same shapes and the answers."""

import json
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz.errors import InputError
from tokviz.render.blocks import ViewName
from tokviz.tokenizers.split import Options

_T = TypeVar("_T")
_Rows = Annotated[int, Field(ge=0, le=2_000)]
_Place = Annotated[int, Field(ge=0)]


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Source(_Message):
    """A text to split or, with `from_ids`, ids to decode."""

    tokenizer: str = Field(max_length=300)
    # Validation would refuse a lone surrogate before we could say where it is.
    text: SkipValidation[str]
    from_ids: bool = False
    add_special: bool = False
    parse_special: bool = False

    def model_post_init(self, context: object) -> None:
        if not isinstance(self.text, str):
            raise ValueError("text must be a string")

    @property
    def options(self) -> Options:
        return Options(self.add_special, self.parse_special)


class Window(_Message):
    """The part of a view around a position, or else around a token."""

    view: ViewName
    at: _Place | None = None
    token: _Place | None = None
    showing: tuple[_Place, _Place] | None = None
    """What is on screen. If the token is within it, nothing more is sent."""
    above: _Rows
    below: _Rows
    columns: int = Field(ge=1, le=1_000)
    reveal: bool = False
    have: list[str] = []
    """Fingerprints of blocks that need not be sent again."""


class SplitRequest(Source):
    op: Literal["split"]
    id: int
    keep: tuple[_Place, _Place] = (0, 0)
    """`text` goes between this much of the start and of the end of the last request's text."""
    caret: _Place = 0
    """Like `keep`, in UTF-16 units, as the browser counts."""
    windows: list[Window] = Field(max_length=8)

    def completed(self, last_text: str) -> "SplitRequest":
        """The request with its whole text."""
        head, tail = self.keep
        if last_text.isascii():
            text = last_text[:head] + self.text + last_text[len(last_text) - tail :]
        else:  # The cut may fall between the halves of an emoji.
            units, middle = (t.encode("utf-16-le", "surrogatepass") for t in (last_text, self.text))
            whole = units[: 2 * head] + middle + units[len(units) - 2 * tail :]
            text = whole.decode("utf-16-le", "surrogatepass")
        # The page refuses such a text itself. Without this, edits could pile up without end.
        check_size(len(text), MAX_TEXT_BYTES, "The text")
        return self.model_copy(update={"text": text})


class WindowRequest(Window):
    op: Literal["window"]
    id: int
    of: int
    """The id of the split that it refers to."""


class InspectRequest(_Message):
    op: Literal["inspect"]
    id: int
    of: int
    token: _Place


class ExportRequest(Source):
    format: Literal["ids", "csv", "json", "html", "text"]
    reveal: bool = False


LiveRequest = SplitRequest | WindowRequest | InspectRequest
LIVE: TypeAdapter[LiveRequest] = TypeAdapter(Annotated[LiveRequest, Field(discriminator="op")])
EXPORT = TypeAdapter(ExportRequest)


def parse(shape: TypeAdapter[_T], raw: str | bytes) -> _T:
    try:
        return shape.validate_python(json.loads(raw))
    except (ValidationError, ValueError, RecursionError) as error:
        raise InputError("The request is not one that this page sends. Reload the page.") from error
