"""Takes a chat request, and estimates its tokens by OpenAI's rules, as its format is private."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tokviz.models.chat.accuracy import measured_error
from tokviz.models.chat.formats import RuleFormat
from tokviz.models.chat.openai_tools import namespace, response_format
from tokviz.models.chat.pieces import SCHEMA, TOOLS, Piece, stand_in
from tokviz.models.requests.request import INSTRUCTING, Json, Message, Request

_START, _SEPARATOR, _END = stand_in("start"), stand_in("sep"), stand_in("end")
_TOOLS_HEADING = 5
_UNPRINTED = ("required", "additionalProperties")


class OpenAiRule(RuleFormat):
    title = "OpenAI’s rule"
    source = "By OpenAI’s rules: each role and text, 3 tokens a message, and the reply’s opening."

    def _pieces(self, request: Request, generation: bool) -> Iterator[Piece]:
        messages = list(enumerate(request.messages))
        extras = [*self._tools(request), *self._schema(request)]
        if extras and messages[0][1].role in INSTRUCTING:
            index, first = messages.pop(0)
            parts = (*first.parts[:-1], "".join(first.parts[-1:]) + "\n\n")
            yield from self._message(replace(first, parts=parts), index, request, extras)
        elif extras:
            yield from (_START, Piece("system"), _SEPARATOR, *extras, _END)
        for index, message in messages:
            pieces = list(self._message(message, index, request, []))
            is_open = request.continues_last and index == len(request.messages) - 1
            yield from pieces[:-1] if is_open else pieces
        if generation:
            yield from self._opening_of_reply(request)

    def _message(
        self, message: Message, index: int, request: Request, extras: list[Piece]
    ) -> Iterator[Piece]:
        is_result = message.role == "tool"
        if is_result or message.parts or message.images or not message.calls:
            speaker = (request.tool_of(message) or "tool") if is_result else message.role
            yield from (_START, Piece(speaker))
            if message.name and not is_result:
                yield from (stand_in("name"), Piece(message.name))
            yield _SEPARATOR
            yield from self.image_pieces(message.images)
            yield from (*(Piece(text, index) for text in message.parts), *extras, _END)
        if len(message.calls) > 1:
            yield stand_in("parallel calls", self.framing.overheads.parallel)
        for call in message.calls:
            yield from (_START, Piece("assistant to=functions"), Piece(f".{call.name}", index))
            yield stand_in("call", self.framing.overheads.call)
            yield from (_SEPARATOR, Piece(call.arguments, index), _END)

    def _tools(self, request: Request) -> Iterator[Piece]:
        if request.tools:
            yield stand_in("tools", _TOOLS_HEADING, TOOLS)
            yield Piece(namespace(request.tools), TOOLS)
            if request.api != "responses":
                yield stand_in("tool preamble", self.framing.overheads.chat_tools, TOOLS)

    def _schema(self, request: Request) -> Iterator[Piece]:
        if schema := request.schema:
            text = response_format(schema | {"schema": _printed(schema["schema"])})
            yield Piece(("\n\n" if request.tools else "") + text, SCHEMA)

    def _opening_of_reply(self, request: Request) -> Iterator[Piece]:
        yield from (_START, Piece("assistant"))
        if request.tools and request.required_tool:
            yield Piece(f" to=functions.{request.required_tool}", TOOLS)
            yield stand_in("tool choice", 4, TOOLS)
        elif request.tools and request.tool_choice == "none":
            yield stand_in("tool choice", 1, TOOLS)
        yield stand_in("sep", self.framing.overheads.reply - 2)

    def error(self, request: Request) -> str:
        return measured_error("openai", request)


def _printed(schema: Any) -> Any:
    """The API enforces some keywords while it samples, and leaves them out of the prompt."""
    if isinstance(schema, list):
        return [*map(_printed, schema)]
    if not isinstance(schema, dict):
        return schema
    kept: Json = {k: v for k, v in schema.items() if k not in _UNPRINTED or isinstance(v, dict)}
    return {key: _printed(value) for key, value in kept.items()}
