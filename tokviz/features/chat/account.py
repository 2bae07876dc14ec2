"""A prompt's figures, as the page and the command line both give them."""

from collections.abc import Iterator

from tokviz._wording import plural
from tokviz.models.chat.prompt import Prompt
from tokviz.render.records import json_chunks

_NAMED = 6


def size_of(prompt: Prompt) -> str:
    return "about " * prompt.format.is_estimate + plural(len(prompt), "token")


def headline(prompt: Prompt) -> str:
    yours = len(prompt) - prompt.overhead
    return f"{size_of(prompt)} ({yours:,} yours, {prompt.overhead:,} overhead)"


def account_rows(prompt: Prompt) -> list[tuple[str, int]]:
    """They add up to the total, which is last."""
    messages = zip(prompt.request.messages, prompt.message_tokens, strict=True)
    rows = [(f"{n} {message.role}", size) for n, (message, size) in enumerate(messages, start=1)]
    tools = [("Tool definitions", prompt.tool_tokens)] * bool(prompt.tool_tokens)
    return [*rows, *tools, ("Overhead", prompt.overhead), ("Total", len(prompt))]


def uncounted_line(prompt: Prompt) -> str:
    # The format's own omissions are last, and must not be the ones left off.
    lacking = prompt.uncounted[::-1]
    more = [f"{len(lacking) - _NAMED:,} more"] * (len(lacking) > _NAMED)
    return f"Not counted: {'; '.join([*lacking[:_NAMED][::-1], *more])}." if lacking else ""


def prompt_json(prompt: Prompt) -> Iterator[str]:
    """A further field is there only when it has something to say."""
    more = {"estimate": prompt.format.is_estimate, "uncounted": prompt.uncounted}
    return json_chunks(
        prompt.split, prompt=prompt.split.text, **{k: v for k, v in more.items() if v}
    )
