"""Takes a chat request, and counts it as Google's SDK does offline: its texts, with no framing.

From Gemini 2.5 on, the API charges more for tools and calls than the SDK counts, so a model's
record adds the difference that was measured.
"""

import json
from collections.abc import Iterator
from typing import Any

from tokviz.models.chat.accuracy import measured_error
from tokviz.models.chat.formats import RuleFormat
from tokviz.models.chat.pieces import SCHEMA, TOOLS, Piece, stand_in
from tokviz.models.requests.request import Request


class GeminiRule(RuleFormat):
    title = "Google’s rule"
    source = "Counted as Google’s SDK counts offline: each text alone, with nothing around it."
    has_generation_prompt = False

    def _pieces(self, request: Request, generation: bool) -> Iterator[Piece]:
        for function in (tool["function"] for tool in request.tools):
            texts = [function["name"], *_strings(function.get("description"))]
            texts += _schema_texts([function.get("parameters"), function.get("response")])
            yield stand_in("tool", self.framing.overheads.tool, TOOLS)
            yield from (Piece(text, TOOLS) for text in texts)
        if request.schema:
            yield from (Piece(text, SCHEMA) for text in _schema_texts(request.schema["schema"]))
        for index, message in enumerate(request.messages):
            yield from self.image_pieces(message.images)
            texts = list(message.parts)
            if message.role == "tool":
                texts = [request.tool_of(message), *_strings([*map(_object_or_text, texts)])]
            for call in message.calls:
                texts += [call.name, *_strings(call.parsed_arguments)]
            yield from (Piece(text, index) for text in texts)
            yield stand_in("call", self.framing.overheads.call * len(message.calls))

    def notes(self, request: Request) -> list[str]:
        if not request.tools or self.framing.overheads.tool:
            return []
        return ["Gemini 2.5 and later charge more for tools. Name such a model to count that."]

    def error(self, request: Request) -> str:
        return measured_error("gemini", request)


def _object_or_text(text: str) -> Any:
    try:
        return value if isinstance(value := json.loads(text), dict) else text
    except (ValueError, RecursionError):
        return text


def _strings(value: Any) -> Iterator[str]:
    """The SDK counts the keys and the strings of a value, and not its numbers."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(item)


def _schema_texts(schema: Any) -> Iterator[str]:
    if isinstance(schema, list):
        for each in schema:
            yield from _schema_texts(each)
    elif isinstance(schema, dict):
        for key in ("format", "description", "enum", "required", "example"):
            yield from _strings(schema.get(key))
        # The SDK passes over unions and definitions, whose texts the model reads all the same.
        for key in ("properties", "$defs"):
            if isinstance(named := schema.get(key), dict):
                yield from (*named, *_schema_texts(list(named.values())))
        yield from _schema_texts([schema.get(key) for key in ("items", "anyOf", "any_of", "oneOf")])
