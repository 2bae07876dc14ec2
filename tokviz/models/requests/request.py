"""Holds a request in one form, whichever maker's API it was written for."""

import json
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Literal, NamedTuple

from tokviz._wording import joined, number_ranges

Json = dict[str, Any]
Size = tuple[int, int]
Api = Literal["openai", "responses", "anthropic", "gemini", "bedrock"]

INSTRUCTING = ("system", "developer")


@dataclass(frozen=True)
class Call:
    id: str | None
    name: str
    arguments: str

    @property
    def parsed_arguments(self) -> Any:
        try:
            return json.loads(self.arguments or "{}")
        except (ValueError, RecursionError):
            return self.arguments


@dataclass(frozen=True)
class Image:
    number: int
    """Its place among all the images of the request, from 1."""
    size: Size | None
    """Its width and height in pixels, if the request holds its bytes or the user has told them."""
    detail: str = "auto"
    address: str = field(default="", compare=False)
    """This tells an image that has no size from any other."""


@dataclass(frozen=True)
class Message:
    role: str
    parts: tuple[str, ...]
    calls: tuple[Call, ...] = ()
    name: str | None = None
    call_id: str | None = None
    images: tuple[Image, ...] = ()
    reasoning: str = ""
    number: int = field(default=0, compare=False)
    """Its place in the body's list, from 1. Instructions that stand beside the list have 0."""
    is_in_parts: bool = field(default=False, compare=False)

    def as_openai(self, content: object, *, parse_arguments: bool = False) -> Json:
        calls = [
            {
                **({"id": call.id} if call.id else {}),
                "type": "function",
                "function": {
                    "name": call.name,
                    "arguments": call.parsed_arguments if parse_arguments else call.arguments,
                },
            }
            for call in self.calls
        ]
        optional = {"name": self.name, "tool_calls": calls, "tool_call_id": self.call_id}
        return {"role": self.role, "content": content} | {k: v for k, v in optional.items() if v}

    @property
    def text_parts(self) -> list[Json]:
        return [{"type": "text", "text": part} for part in self.parts]

    @property
    def has_text(self) -> bool:
        return any(part.strip() for part in self.parts)

    def text_then_calls(self) -> list["Message"]:
        """Returns it as two turns if it has both, for a format that takes only one in a turn."""
        if not (self.calls and self.has_text):
            return [self]
        return [replace(self, calls=()), replace(self, parts=(), reasoning="")]


class CacheMark(NamedTuple):
    """The last place up to which the request asks for its prompt to be cached."""

    message: int | None
    """The index of a message, or None if only the tool definitions are cached."""
    parts: int = 0
    """How many of that message's texts come before the mark."""
    lasts_an_hour: bool = False


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    api: Api = "openai"
    model: str | None = None
    is_for_claude: bool = False
    """Its body is one that only Claude takes, though it may name no model."""
    is_chat: bool = True
    """If false, each message is one bare input to embed or to complete."""
    is_embedding: bool = False
    given_ids: tuple[int, ...] = ()
    """The lengths of any bare inputs that are lists of ids."""
    tools: list[Json] = field(default_factory=list)
    """They are all in the form of OpenAI's Chat Completions."""
    tool_choice: Literal["auto", "none", "required"] = "auto"
    required_tool: str | None = None
    schema: Json | None = None
    """The response's `schema`, with any `name` and `description`."""
    template_settings: Json = field(default_factory=dict)
    reasoning_effort: str | None = None
    thinks: bool = False
    """It turns on Anthropic's extended thinking."""
    asks_for_reply: bool = True
    continues_last: bool = False
    max_output: int | None = None
    replies: int = 1
    is_batch: bool = False
    service: tuple[tuple[str, str], ...] = ()
    """Settings that change the price, such as `service_tier`."""
    cache_mark: CacheMark | None = None
    uncounted: tuple[str, ...] = ()

    @cached_property
    def images(self) -> list[Image]:
        return [image for message in self.messages for image in message.images]

    @cached_property
    def _called(self) -> dict[str | None, str]:
        return {call.id: call.name for message in self.messages for call in message.calls}

    def tool_of(self, result: Message) -> str:
        """Returns the name of the tool that gave a result, which most APIs give by an id."""
        return result.name or self._called.get(result.call_id, "")

    def naming(self, indices: Iterable[int]) -> str:
        """Names some of the messages by their numbers in the body, as in `messages 2 to 5`."""
        numbers = sorted({self.messages[index].number for index in indices})
        listed = [number for number in numbers if number]
        noun = "messages" if len(listed) > 1 else "message"
        names = ["the instructions"] if len(listed) < len(numbers) else []
        return joined([*names, *([f"{noun} {number_ranges(listed)}"] if listed else [])])

    def texts(self) -> Iterator[str]:
        return chain.from_iterable(message.parts for message in self.messages)

    def without(self, dropped: Container[int]) -> "Request":
        kept = (message for n, message in enumerate(self.messages) if n not in dropped)
        return replace(self, messages=tuple(kept), cache_mark=None)

    def with_sizes(self, sizes: Sequence[Size | None]) -> "Request":
        """Gives each image that has no size the next of `sizes`."""
        given = chain(sizes, repeat(None))

        def sized(message: Message) -> Message:
            images = (replace(each, size=each.size or next(given)) for each in message.images)
            return replace(message, images=tuple(images)) if message.images else message

        return replace(self, messages=tuple(map(sized, self.messages))) if sizes else self
