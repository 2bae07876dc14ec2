"""What all requests share."""

from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, SkipValidation
from pydantic.alias_generators import to_camel

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz.tokenizers.split import Options

Place = Annotated[int, Field(ge=0)]
Name = Annotated[str, Field(max_length=300)]


class Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Typed(Message):
    # Validation would refuse a lone surrogate before we could say where it is.
    text: SkipValidation[str]
    add_special: bool = False
    parse_special: bool = False

    def model_post_init(self, context: object) -> None:
        if not all(
            isinstance(getattr(self, name, ""), str)
            for name in ("text", "revised", "trial", "pasted")
        ):
            raise ValueError("a text must be a string")

    @property
    def options(self) -> Options:
        return Options(self.add_special, self.parse_special)


class Question(Typed):
    """What a page asks whenever its input changes."""

    op: str
    id: int
    keep: tuple[Place, Place] = (0, 0)
    """`text` goes between this much of the start and of the end of the last request's text."""

    def completed(self, last_text: str) -> Self:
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


class LookUp(Message):
    is_slow: ClassVar[bool] = False
    id: int
    of: int
    """The id of the question whose answer it refers to."""
