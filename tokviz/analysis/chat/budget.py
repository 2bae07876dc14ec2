"""A prompt against a context window, and what would have to go."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from tokviz.analysis.chat.formats import RefusalError
from tokviz.analysis.chat.prompt import Prompt
from tokviz.analysis.chat.request import INSTRUCTING


@dataclass(frozen=True)
class Cut:
    """The oldest turns, dropped whole. What is left is encoded again, not worked out."""

    messages: list[int]
    remaining: int


@dataclass(frozen=True)
class Budget:
    shares: dict[str, int]
    window: int | None
    cut: Cut | None

    @property
    def total(self) -> int:
        return sum(self.shares.values())

    @property
    def excess(self) -> int:
        return max(0, self.total - self.window) if self.window else 0


def budget(prompt: Prompt, window: int | None, reserved: int) -> Budget:
    sizes = list(zip(prompt.request.messages, prompt.message_tokens, strict=True))
    said = [size for message, size in sizes if message.role not in INSTRUCTING]
    shares = {
        "System": sum(size for message, size in sizes if message.role in INSTRUCTING),
        "History": sum(said[:-1]),
        "Tools": prompt.tool_tokens,
        "Last message": sum(said[-1:]),
        "Overhead": prompt.overhead,
        "Reserved output": reserved,
    }
    is_over = window is not None and len(prompt) + reserved > window
    return Budget(shares, window, _cut(prompt, (window or 0) - reserved) if is_over else None)


def _cut(prompt: Prompt, room: int) -> Cut | None:
    """The fewest turns that make it fit, or else all that can go. Instructions always stay."""
    messages = prompt.request.messages
    said = [index for index, message in enumerate(messages) if message.role not in INSTRUCTING]
    # What is kept begins with the user, so that no tool result loses its call.
    resumptions = [
        place for place, index in enumerate(said) if place and messages[index].role == "user"
    ]

    @cache
    def size_from(place: int) -> int:
        shorter = prompt.request.without(set(said[:place]))
        return len(prompt.format.encode(shorter, prompt.generation))

    if not resumptions:
        return None
    try:
        first_fit = bisect_left(resumptions, True, key=lambda place: size_from(place) <= room)
        place = resumptions[min(first_fit, len(resumptions) - 1)]
        return Cut(said[:place], size_from(place))
    except RefusalError:
        return None
