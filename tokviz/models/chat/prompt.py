"""Takes a request and a chat format, and returns the prompt's tokens with the owner of each.

Formats trim, quote, move and drop content, and a message may read "user". So the request is
rendered again with a placeholder for each text. What lies between them is the format's own.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from tokviz._wording import listing, plural
from tokviz.models.chat.formats import ChatFormat, RefusalError
from tokviz.models.chat.request import Call, Request
from tokviz.tokenizers.spans import Integers, char_offsets
from tokviz.tokenizers.split import Split

ADDED = -1
TOOLS = -2
"""A token's owner is a message's index, the format (ADDED) or the tool definitions (TOOLS)."""

Render = Callable[[Request], str]

_PLACEHOLDER = re.compile(r"Qx(\d+)z(\d+)xQ", re.IGNORECASE)
_OTHER_CALL = {"name": "Qcall", "arguments": "0"}
_OTHER_CALL_AS_OBJECT = {"name": "Qcall", "arguments": '{"Q": true}'}


class Stretch(NamedTuple):
    owner: int
    start: int
    end: int
    is_call: bool = False


@dataclass(frozen=True)
class Prompt:
    format: ChatFormat
    request: Request
    generation: bool
    split: Split
    owners: Integers
    """Each token has one owner. A token with any of a message's text belongs to that message."""
    stretches: list[Stretch]

    def __len__(self) -> int:
        return len(self.split)

    @cached_property
    def message_tokens(self) -> list[int]:
        owned = self.owners[self.owners >= 0]
        return list(np.bincount(owned, minlength=len(self.request.messages)).tolist())

    @cached_property
    def tool_tokens(self) -> int:
        return int((self.owners == TOOLS).sum())

    @cached_property
    def overhead(self) -> int:
        return int((self.owners == ADDED).sum())

    def runs(self) -> Iterator[tuple[int, range]]:
        """Yields each run of tokens that have the same owner, with that owner."""
        edges = [0, *(np.flatnonzero(np.diff(self.owners)) + 1).tolist(), len(self)]
        for first, stop in pairwise(edges if len(self) else []):
            yield int(self.owners[first]), range(first, stop)

    @cached_property
    def uncounted(self) -> list[str]:
        """Names the parts of the request that the count leaves out."""
        request, lacking = self.request, list(self.request.uncounted)
        if request.tools and not self.tool_tokens:
            reason = "leaves out" if self.format.is_estimate else "does not take"
            definitions = plural(len(request.tools), "tool definition")
            lacking.append(f"{definitions}, which {self.format.title} {reason}")
        placed = {(each.owner, each.is_call) for each in self.stretches if each.end > each.start}
        numbered = list(enumerate(request.messages))
        texts = [n for n, m in numbered if "".join(m.parts).strip() and (n, False) not in placed]
        rest = "\0".join(self._without(each for each in self.stretches if not each.is_call))
        calls = [n for n, m in numbered if m.calls and m.calls[-1].name not in rest]
        for what, indices in (("text", texts), ("tool calls", calls)):
            if indices:
                noun = "message" if len(indices) == 1 else "messages"
                which = f"{noun} {listing([str(n + 1) for n in indices])}"
                lacking.append(f"the {what} of {which}, which {self.format.title} leaves out")
        return lacking

    @cached_property
    def framing(self) -> list[str]:
        """Lists the distinct passages that the format added."""
        return self._without(self.stretches)

    def _without(self, removed: Iterable[Stretch]) -> list[str]:
        text, kept, position = self.split.text, [], 0
        for start, end in sorted((each.start, each.end) for each in removed):
            kept.append(text[position:start])
            position = max(position, end)
        return list(dict.fromkeys([*kept, text[position:]]))


def build_prompt(chat: ChatFormat, request: Request, generation: bool) -> Prompt:
    split = chat.encode(request, generation)
    found = stretches(request, split.text, partial(chat.render, generation=generation))
    owners = np.full(len(split), ADDED, np.int32)
    offsets, starts, ends = char_offsets(split.data), split.spans.starts, split.spans.ends
    for stretch in sorted(found, key=lambda each: each.owner != TOOLS):
        start, end = offsets.take([stretch.start, stretch.end], mode="clip").astype(np.int32)
        # A stretch of tools is found by comparing prompts, so its end may lie inside a marker.
        stop = (
            ends.searchsorted(end, "right") if stretch.owner == TOOLS else starts.searchsorted(end)
        )
        if end > start:
            owners[np.searchsorted(ends, start, "right") : stop] = stretch.owner
    return Prompt(chat, request, generation, split, owners, found)


class _Outline(NamedTuple):
    slots: list[tuple[int, int]]
    """Each placeholder has the index of its message and of its part, in the prompt's order."""
    frames: list[str]
    """The format's own text stands before each slot, and after the last."""


def stretches(request: Request, prompt: str, render: Render) -> list[Stretch]:
    """Finds which characters of `prompt` come from each message, tool call and tool definition."""
    probe = _with_placeholders(request)
    outline = _outline(probe, render)
    if outline is None:
        return list(_searched(request, prompt))
    found, origins = _aligned(request, prompt, outline)
    extras = [*_tool_definitions(probe, outline, render), *_tool_calls(probe, outline, render)]
    for frame, stretch in extras:
        if (origin := origins[frame]) is not None:
            found.append(stretch._replace(start=origin + stretch.start, end=origin + stretch.end))
    return found


def _with_placeholders(request: Request) -> Request:
    messages = (
        replace(each, parts=tuple(text and f"Qx{m}z{p}xQ" for p, text in enumerate(each.parts)))
        for m, each in enumerate(request.messages)
    )
    return replace(request, messages=tuple(messages))


def _outline(probe: Request, render: Render) -> _Outline | None:
    try:
        pieces = _PLACEHOLDER.split(render(probe))
    except RefusalError:
        return None
    slots = list(zip(map(int, pieces[1::3]), map(int, pieces[2::3]), strict=True))
    is_ours = all(m < len(probe.messages) and p < len(probe.messages[m].parts) for m, p in slots)
    return _Outline(slots, pieces[0::3]) if is_ours else None


def _spellings(text: str) -> Iterator[str]:
    """Yields the forms in which formats print a text, likeliest first."""
    yield from (text, text.strip(), text.rstrip(" "), text.rstrip(), text.lstrip())
    yield text.replace("▁", " ")
    for ascii_only in (False, True):
        yield json.dumps(text, ensure_ascii=ascii_only)[1:-1]
    with suppress(ValueError, RecursionError):
        yield json.dumps(json.loads(text), ensure_ascii=False)


def _aligned(
    request: Request, prompt: str, outline: _Outline
) -> tuple[list[Stretch], list[int | None]]:
    """Returns each slot's stretch, and where each frame begins (None if it is not as expected)."""
    found: list[Stretch] = []
    origins: list[int | None] = []
    position = 0
    for index, frame in enumerate(outline.frames):
        # A format may quote a placeholder, yet leave a real text unquoted because it is JSON.
        lead = 1 if frame.startswith('"') and not prompt.startswith('"', position) else 0
        body = frame[lead:]
        body = body if prompt.startswith(body, position) else body.removesuffix('"')
        is_there = prompt.startswith(body, position)
        origins.append(position - lead if is_there else None)
        if is_there:
            position += len(body)
        if index == len(outline.slots):
            break
        owner, part = outline.slots[index]
        text = request.messages[owner].parts[part]
        following = outline.frames[index + 1]
        end = _slot_end(prompt, position, text, following) if is_there else None
        if end is None and (start := prompt.find(text.strip(), position)) >= 0:
            position, end = start, start + len(text.strip())
        if end is not None:
            found.append(Stretch(owner, position, end))
            position = end
    return found, origins


def _slot_end(prompt: str, start: int, text: str, following: str) -> int | None:
    bare = following.strip('"')
    first_match = None
    for form in _spellings(text):
        if prompt.startswith(form, start):
            end = start + len(form)
            if prompt.startswith((following.removesuffix('"'), bare), end):
                return end
            first_match = end if first_match is None else first_match
    if first_match is not None:
        return first_match
    if not following:
        return None
    return end if (end := prompt.find(bare, start)) >= 0 else None


def _searched(request: Request, prompt: str) -> Iterator[Stretch]:
    position = 0
    for owner, message in enumerate(request.messages):
        for text in filter(None, map(str.strip, message.parts)):
            if (start := prompt.find(text, position)) >= 0:
                position = start + len(text)
                yield Stretch(owner, start, position)


def _differences(outline: _Outline, other: _Outline | None) -> Iterator[tuple[int, int, int]]:
    """Yields the index of each frame that differs from `other`, and the range that differs."""
    if other is None or other.slots != outline.slots:
        return
    for index, (frame, plain) in enumerate(zip(outline.frames, other.frames, strict=True)):
        head = Prefix.similarity(frame, plain)
        tail = Postfix.similarity(frame[head:], plain[head:])
        if head < len(frame) - tail:
            yield index, head, len(frame) - tail


def _tool_definitions(
    probe: Request, outline: _Outline, render: Render
) -> Iterator[tuple[int, Stretch]]:
    if probe.tools:
        for frame, start, end in _differences(outline, _outline(replace(probe, tools=[]), render)):
            yield frame, Stretch(TOOLS, start, end)


def _tool_calls(probe: Request, outline: _Outline, render: Render) -> Iterator[tuple[int, Stretch]]:
    callers = [index for index, message in enumerate(probe.messages) if message.calls]
    if not callers:
        return
    for stand_in in (_OTHER_CALL, _OTHER_CALL_AS_OBJECT):
        messages = tuple(
            replace(each, calls=tuple(Call(call.id, **stand_in) for call in each.calls))
            for each in probe.messages
        )
        if other := _outline(replace(probe, messages=messages), render):
            break
    for frame, start, end in _differences(outline, other):
        # The calls belong to the last caller before the next message. Instructions that the format
        # moved here from earlier do not count as that message.
        later = (m for m, _ in outline.slots[frame:] if m > callers[0])
        before = next(later, len(probe.messages))
        yield frame, Stretch(max(m for m in callers if m < before), start, end, is_call=True)
