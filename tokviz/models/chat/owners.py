"""Takes a request and its prompt, and finds whose each of the prompt's tokens is.

Formats trim, quote, move and drop content, and a message may read "user". So the request is
rendered again with a placeholder for each text. What lies between them is the format's own.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from tokviz.models.chat.formats import RefusalError
from tokviz.models.chat.pieces import ADDED, SCHEMA, TOOLS
from tokviz.models.requests.request import Call, Message, Request
from tokviz.tokenizers.spans import Integers, char_offsets
from tokviz.tokenizers.split import Split

Render = Callable[[Request], str]

_PLACEHOLDER = re.compile(r"Qx(\d+)z(\d+)xQ", re.IGNORECASE)
_CALL_PLACEHOLDER = re.compile(r"Qc(\d+)z(\d+)cQ")
# Some formats take any JSON as a call's arguments, and some only an object.
_OTHER_ARGUMENTS = ("0", '{"Q": true}')


class Stretch(NamedTuple):
    owner: int
    start: int
    end: int
    is_call: bool = False


class Ownership(NamedTuple):
    owners: Integers
    """Each token has one owner. A token with any of a message's text belongs to that message."""
    stretches: list[Stretch]
    dropped_texts: list[int]
    dropped_calls: list[int]
    """These are the messages whose text, or any of whose calls, the format left out."""


def ownership(request: Request, split: Split, render: Render) -> Ownership:
    found, dropped_calls = _stretches(request, split.text, render)
    owners = np.full(len(split), ADDED, np.int32)
    offsets, starts, ends = char_offsets(split.data), split.spans.starts, split.spans.ends
    for stretch in sorted(found, key=lambda each: each.owner >= 0):
        start, end = offsets.take([stretch.start, stretch.end], mode="clip").astype(np.int32)
        # A stretch of tools is found by comparing prompts, so its end may lie inside a marker.
        stop = ends.searchsorted(end, "right") if stretch.owner < 0 else starts.searchsorted(end)
        if end > start:
            owners[np.searchsorted(ends, start, "right") : stop] = stretch.owner
    placed = {each.owner for each in found if each.end > each.start and not each.is_call}
    texts = [n for n, each in enumerate(request.messages) if each.has_text and n not in placed]
    return Ownership(owners, found, texts, dropped_calls)


class _Outline(NamedTuple):
    slots: list[tuple[int, int]]
    """Each placeholder has the index of its message and of its part, in the prompt's order."""
    frames: list[str]
    """The format's own text stands before each slot, and after the last."""


def _stretches(request: Request, prompt: str, render: Render) -> tuple[list[Stretch], list[int]]:
    """Finds where each message, call and definition lies, and which messages lost a call."""
    probe = _with_placeholders(request)
    outline = _outline(probe, render)
    callers = {
        index: message.calls for index, message in enumerate(probe.messages) if message.calls
    }
    unnamed = [n for n, calls in callers.items() if any(c.name not in prompt for c in calls)]
    if outline is None:
        return list(_searched(request, prompt)), unnamed
    found, origins = _aligned(request, prompt, outline)
    other = _with_other_calls(probe, render) if callers else None
    extras = [*_definitions(probe, outline, render), *_tool_calls(list(callers), outline, other)]
    for frame, stretch in extras:
        if (origin := origins[frame]) is not None:
            found.append(stretch._replace(start=origin + stretch.start, end=origin + stretch.end))
    if other is None:
        return found, unnamed
    printed = {(int(m), int(c)) for m, c in _CALL_PLACEHOLDER.findall("".join(other.frames))}
    lost = [
        m for m, calls in callers.items() if any((m, c) not in printed for c in range(len(calls)))
    ]
    return found, lost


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


def _definitions(
    probe: Request, outline: _Outline, render: Render
) -> Iterator[tuple[int, Stretch]]:
    without = {TOOLS: replace(probe, tools=[]), SCHEMA: replace(probe, schema=None)}
    for owner, other in without.items():
        if other != probe:
            for frame, start, end in _differences(outline, _outline(other, render)):
                yield frame, Stretch(owner, start, end)


def _with_other_calls(probe: Request, render: Render) -> _Outline | None:
    def other(index: int, message: Message, arguments: str) -> Message:
        calls = (
            Call(call.id, f"Qc{index}z{n}cQ", arguments) for n, call in enumerate(message.calls)
        )
        return replace(message, calls=tuple(calls))

    # A result is named after its real call, so that only the calls differ.
    named = [
        replace(each, name=probe.tool_of(each) or None) if each.role == "tool" else each
        for each in probe.messages
    ]
    for arguments in _OTHER_ARGUMENTS:
        messages = tuple(other(index, each, arguments) for index, each in enumerate(named))
        if outline := _outline(replace(probe, messages=messages), render):
            return outline
    return None


def _tool_calls(
    callers: list[int], outline: _Outline, other: _Outline | None
) -> Iterator[tuple[int, Stretch]]:
    for frame, start, end in _differences(outline, other):
        # The calls belong to the last caller before the next message. Instructions that the format
        # moved here from earlier do not count as that message.
        later = (m for m, _ in outline.slots[frame:] if m > callers[0])
        before = next(later, callers[-1] + 1)
        owner = callers[bisect_left(callers, before) - 1]
        yield frame, Stretch(owner, start, end, is_call=True)
