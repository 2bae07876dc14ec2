"""From a prompt and a context window to each part's share, and the turns that would have to go."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from tokviz.models.chat.formats import RefusalError
from tokviz.models.chat.prompt import Prompt
from tokviz.models.chat.request import INSTRUCTING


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
    users = [place for place, index in enumerate(said) if messages[index].role == "user"]
    # What is kept begins with the user, so that no tool result loses its call.
    choices = [(place, place) for place in users if place]
    if users:  # Then an agent's oldest calls, after the message that set it to work.
        roles = [messages[index].role for index in said]
        steps = range(users[-1] + 2, len(said))
        choices += [(users[-1], p) for p in steps if roles[p - 1 : p + 1] == ["tool", "assistant"]]

    @cache
    def cut(choice: tuple[int, int]) -> Cut:
        user, resumption = choice
        dropped = said[:user] + said[user + 1 : resumption]
        shorter = prompt.request.without(set(dropped))
        return Cut(dropped, len(prompt.format.encode(shorter, prompt.generation)))

    if not choices:
        return None
    try:
        first_fit = bisect_left(choices, True, key=lambda choice: cut(choice).remaining <= room)
        return cut(choices[min(first_fit, len(choices) - 1)])
    except RefusalError:
        return None
