"""Takes a chat request, and returns its ids in Mistral's formats, through mistral-common."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from mistral_common.protocol.instruct.normalize import get_normalizer
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

from tokviz.errors import brief
from tokviz.models.chat.formats import IdFormat, RefusalError
from tokviz.models.listing import Framing
from tokviz.models.requests.request import Json, Message, Request
from tokviz.tokenizers.engine import Engine

_ID_CHARS = 9
# A message with this text keeps two turns apart, and is taken out before they are encoded.
_DIVIDER = "\0divider"
_maker = cache(MistralTokenizer.from_file)


class Mistral(IdFormat):
    source = "Ids come from Mistral’s encoder, in mistral-common."
    has_generation_prompt = False

    def __init__(self, engine: Engine, framing: Framing, title: str, path: Path) -> None:
        super().__init__(engine, framing)
        self.title = title
        self._strict: Any = _maker(path)
        self._encoder: Any = self._strict.instruct_tokenizer
        version = self._encoder.tokenizer.version
        self._normalizer: Any = get_normalizer(version, None)
        self._has_tools = version.value != "v1"

    def _ids(self, request: Request, generation: bool) -> list[int]:
        adapt = _with_short_ids if self._has_tools else _with_calls_as_text
        messages = [*map(_as_sent, _kept_apart(adapt(request.messages)))]
        try:
            asked = ChatCompletionRequest.from_openai(messages, request.tools or None)
            if generation and request.messages[-1].role == "assistant":
                return list(self._strict.encode_chat_completion(asked).tokens)
            # Mistral's validator is passed over, since it refuses what other makers' APIs take.
            instruct = self._normalizer.from_chat_completion_request(asked)
            instruct.messages = [each for each in instruct.messages if each.content != _DIVIDER]
            ids = list(self._encoder.encode_instruct(instruct).tokens)
        except MemoryError:
            raise
        except Exception as error:
            cause = f"a message lacks {error}" if isinstance(error, KeyError) else error
            raise RefusalError(f"{self.title} refuses this request: {brief(cause, 300)}") from error
        return (
            ids[:-1] if request.continues_last and request.messages[-1].role == "assistant" else ids
        )

    def notes(self, request: Request) -> list[str]:
        messages, found = request.messages, []
        if not self._has_tools:
            is_adapted = any(each.calls or each.role == "tool" for each in messages)
            note = f"{self.title} has no tool format, so calls and results are counted as text."
            return [note] if is_adapted else []
        if list(_with_short_ids(messages)) != list(messages):
            found.append("Call ids are shortened to the nine letters or digits that Mistral needs.")
        if any(each.calls and each.has_text for each in messages):
            found.append("Mistral takes no text beside a call, so the text has a turn of its own.")
        return found


def _as_sent(message: Message) -> Json:
    # Only a tool's result has a name here, and Mistral's encoder never prints that.
    message = replace(message, name=None, role=message.role.replace("developer", "system"))
    if len(message.parts) > 1:
        return message.as_openai(message.text_parts)
    return message.as_openai("".join(message.parts) or (None if message.calls else ""))


def _kept_apart(messages: Iterable[Message]) -> Iterator[Message]:
    """Mistral joins the assistant's turns in a row, and refuses one with both text and a call."""
    before = None
    for turn in (turn for message in messages for turn in message.text_then_calls()):
        is_in_a_row = before is not None and before.role == turn.role == "assistant"
        if before and is_in_a_row and bool(before.calls) != bool(turn.calls):
            yield Message("user", (_DIVIDER,))
        yield replace(turn, parts=()) if turn.calls else turn
        before = turn


def _with_short_ids(messages: tuple[Message, ...]) -> Iterator[Message]:
    """A long id keeps its end, as in vLLM. A call or a result that has none is given one."""
    made_up = (f"call{number:05}" for number in count(1))
    unanswered: list[str] = []

    def short(call_id: str) -> str:
        return re.sub("[^A-Za-z0-9]", "", call_id)[-_ID_CHARS:].rjust(_ID_CHARS, "0")

    for message in messages:
        if message.role == "tool":
            waiting = unanswered.pop(0) if unanswered else next(made_up)
            yield replace(message, call_id=short(message.call_id or waiting))
        elif message.calls:
            calls = [replace(call, id=short(call.id or next(made_up))) for call in message.calls]
            unanswered = [call.id or "" for call in calls]
            yield replace(message, calls=tuple(calls))
        else:
            yield message


def _with_calls_as_text(messages: tuple[Message, ...]) -> Iterator[Message]:
    for message in messages:
        calls = [{"name": each.name, "arguments": each.parsed_arguments} for each in message.calls]
        parts = (*message.parts, *([json.dumps(calls, ensure_ascii=False)] if calls else []))
        yield Message("user" if message.role == "tool" else message.role, parts)
