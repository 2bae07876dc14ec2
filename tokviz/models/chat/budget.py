"""From a prompt and a model's limits to each part's share, and the turns that would have to go."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from tokviz.models.chat.formats import RefusalError
from tokviz.models.chat.pieces import IMAGES, SCHEMA
from tokviz.models.chat.prompt import Prompt, length_of
from tokviz.models.requests.request import INSTRUCTING


@dataclass(frozen=True)
class Cut:
    """The oldest turns, dropped whole. What is left is encoded again, not worked out."""

    messages: list[int]
    remaining: int


def shares(prompt: Prompt, reserved: int) -> dict[str, int]:
    sizes = list(zip(prompt.request.messages, prompt.message_tokens, strict=True))
    said = [size for message, size in sizes if message.role not in INSTRUCTING]
    return {
        "System": sum(size for message, size in sizes if message.role in INSTRUCTING),
        "History": sum(said[:-1]),
        "Tools": prompt.tool_tokens,
        "Response schema": prompt.tokens_of(SCHEMA),
        "Images": prompt.tokens_of(IMAGES),
        "Last message": sum(said[-1:]),
        "Overhead": prompt.overhead,
        "Reserved output": reserved,
    }


def cut_to_fit(prompt: Prompt, room: float) -> Cut | None:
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
        return Cut(dropped, length_of(shorter, prompt))

    if not choices:
        return None
    try:
        first_fit = bisect_left(choices, True, key=lambda choice: cut(choice).remaining <= room)
        return cut(choices[min(first_fit, len(choices) - 1)])
    except RefusalError:
        return None
