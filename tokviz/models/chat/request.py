"""Reads an OpenAI-style request from JSON, and names whatever in it cannot be counted."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any

from tokviz._limits import MAX_MESSAGES
from tokviz._wording import joined
from tokviz.errors import InputError, brief
from tokviz.tokenizers.split import to_utf8

Json = dict[str, Any]

INSTRUCTING = ("system", "developer")
_ROLES = (*INSTRUCTING, "user", "assistant", "tool")
_TEXT_PARTS = ("text", "input_text", "output_text")
_MEDIA = {"image": "an image", "audio": "audio", "video": "a video", "file": "a file"}
_READ_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id", "function_call"}
_BOOKKEEPING = {"type", "id", "status", "weight", "annotations", "cache_control"}
_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_UNCOUNTED_SETTINGS = {
    "prediction": "the predicted output",
    "documents": "the documents",
    "previous_response_id": "the earlier response that it continues",
    "chat_template_kwargs": "the effect of chat_template_kwargs",
}
_FENCE = re.compile(r"(\s*```\w*)(.*)```\s*", re.DOTALL)
_EXPECTED = 'Give a list such as [{"role": "user", "content": "Hi"}], or a body with "messages".'


class BrokenJsonError(InputError):
    """The request is not JSON. The place of the mistake counts from 1."""

    code = "json"

    # Unpickling gives only the message, and then sets the attributes.
    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line, self.column = line, column

    def details(self) -> dict[str, object]:
        return {"line": self.line, "column": self.column}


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
class Message:
    role: str
    parts: tuple[str, ...]
    calls: tuple[Call, ...] = ()
    name: str | None = None
    call_id: str | None = None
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


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: list[Json] = field(default_factory=list)
    uncounted: tuple[str, ...] = ()
    model: str | None = None
    max_output: int | None = None

    @property
    def model_name(self) -> str:
        """Returns the model's name without a router's prefix or a fine-tune's suffix."""
        name = (self.model or "")[:300].removeprefix("openai/")
        return name.split(":")[1] if name.startswith("ft:") else name

    @property
    def priced_name(self) -> str:
        """All fine-tunes of one model have the same prices, which are not that model's."""
        fine_tune = f"ft:{self.model_name}"
        return fine_tune if f"{fine_tune}:" in f"{self.model}:" else self.model_name

    def without(self, dropped: Container[int]) -> "Request":
        kept = (message for n, message in enumerate(self.messages) if n not in dropped)
        return replace(self, messages=tuple(kept))


def read_request(source: str) -> Request:
    to_utf8(source)
    body = _parsed(source)
    # A line of a batch file wraps its request in "body".
    if isinstance(body, dict) and isinstance(body.get("body"), dict):
        body = body["body"]
    if not isinstance(body, dict) or "role" in body:
        body = {"messages": [body] if isinstance(body, dict) else body}
    uncounted: list[str] = []
    messages = tuple(
        _message(item, n, uncounted) for n, item in enumerate(_items(body, uncounted), start=1)
    )
    tools = _tools(body, uncounted)
    uncounted += [what for key, what in _UNCOUNTED_SETTINGS.items() if body.get(key)]
    if "json_schema" in str([body.get("response_format"), body.get("text")]):
        uncounted.append("the schema of the response format")
    if type(body.get("n")) is int and body["n"] > 1:
        uncounted.append(f"all but one of the {body['n']:,} replies that it asks for")
    limits = [body[key] for key in _OUTPUT_LIMITS if type(body.get(key)) is int and body[key] >= 0]
    model = body.get("model")
    return Request(
        messages,
        tools,
        tuple(uncounted),
        model if isinstance(model, str) else None,
        next(iter(limits), None),
    )


def _parsed(source: str) -> Any:
    if not source.strip():
        raise InputError(f"The request is empty. {_EXPECTED}")
    # The code fence becomes spaces, so that an error's line and column stay true.
    if fenced := _FENCE.fullmatch(source):
        source = re.sub(r"\S", " ", fenced[1]) + fenced[2]
    try:
        body = json.loads(source)
        if "\\u" in source:
            json.dumps(body, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise BrokenJsonError(
            f"The JSON is broken at line {error.lineno:,}, column {error.colno:,}: "
            f"{error.msg.removesuffix(' at').removesuffix(' starting')}.{_advice(source, error)}",
            error.lineno,
            error.colno,
        ) from error
    except UnicodeEncodeError as error:
        code = ord(error.object[error.start])
        raise InputError(
            f"The request has \\u{code:04x} alone: half of an emoji or other character, which "
            "UTF-8 cannot hold. Delete it, or add its other half."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON is nested too deeply, or has an enormous number.") from error
    return body


def _advice(source: str, error: json.JSONDecodeError) -> str:
    here, before = source[error.pos : error.pos + 1], source[: error.pos].rstrip()[-1:]
    if error.msg == "Extra data" and here in ("{", "["):
        return " One request is counted at a time."
    if here in ("'", "“", "”"):
        return ' JSON takes straight double quotes (").'
    if here in ("}", "]") and before == ",":
        return " Remove the comma before it."
    return " JSON has no comments." if here in ("/", "#") else ""


def _items(body: Json, uncounted: list[str]) -> list[Any]:
    """Returns the body's messages, led by the instructions that some APIs keep beside them."""
    items = body.get("messages", body.get("input"))
    if isinstance(items, str) and "messages" not in body:
        items = [{"role": "user", "content": items}]
    if not isinstance(items, list):
        raise InputError(f"The JSON has no list of messages. {_EXPECTED}")
    kinds = [_foreign_kind(item) for item in items]
    uncounted += [f"the items of type “{brief(kind, 30)}”" for kind in dict.fromkeys(kinds) if kind]
    items = [item for item, kind in zip(items, kinds, strict=True) if not kind]
    leading = [body[key] for key in ("system", "instructions") if body.get(key)]
    items = [*({"role": "system", "content": content} for content in leading), *items]
    if not items:
        raise InputError("The request has no messages. Add one.")
    if len(items) > MAX_MESSAGES:
        raise InputError(f"The request has {len(items):,} messages; the limit is {MAX_MESSAGES:,}.")
    return items


def _foreign_kind(item: Any) -> str:
    """Returns the type of a Responses API item that is no message or call, such as reasoning."""
    kind = item.get("type") if isinstance(item, dict) and "role" not in item else None
    return (
        "" if not isinstance(kind, str) or kind.startswith(("function_call", "message")) else kind
    )


def _message(item: Any, number: int, uncounted: list[str]) -> Message:
    place = f"Message {number:,}"
    if not isinstance(item, dict):
        raise InputError(f'{place} is not an object with a "role" and a "content".')
    if item.get("type") == "function_call":
        return Message("assistant", (), (_call({**item, "id": item.get("call_id")}, place),))
    if item.get("type") == "function_call_output":
        item = {"role": "tool", "content": item.get("output"), "tool_call_id": item.get("call_id")}
    role = "tool" if item.get("role") == "function" else item.get("role")
    if role not in _ROLES:
        problem = "no role" if role is None else f"the role “{brief(role, 30)}”"
        raise InputError(f"{place} has {problem}. The roles are {joined(_ROLES)}.")
    calls = item.get("tool_calls") or ([item["function_call"]] if item.get("function_call") else [])
    if not isinstance(calls, list) or (calls and role != "assistant"):
        raise InputError(f'{place}: "tool_calls" must be a list, in an assistant message.')
    others = [key for key in item if item[key] and key not in _READ_FIELDS | _BOOKKEEPING]
    if "content" not in item and not calls:
        raise InputError(f'{place} has no "content".')
    uncounted += [f"“{brief(key, 30)}” in {place.lower()}" for key in others]
    return Message(
        role,
        _parts(item.get("content"), place, uncounted),
        tuple(_call(call, place) for call in calls),
        _optional_text(item, "name", place),
        _optional_text(item, "tool_call_id", place) if role == "tool" else None,
        isinstance(item.get("content"), list),
    )


def _optional_text(item: Json, key: str, place: str) -> str | None:
    if not isinstance(value := item.get(key), str | None):
        raise InputError(f'{place}: "{key}" must be a string.')
    return value or None


def _parts(content: Any, place: str, uncounted: list[str]) -> tuple[str, ...]:
    if not isinstance(content, str | list | None):
        raise InputError(f'{place}: "content" must be a string or a list of parts.')
    texts = []
    for part in [content] if isinstance(content, str) else content or []:
        if not isinstance(part, str | dict):
            raise InputError(f'{place}: a content part must be an object with a "type".')
        kind = "text" if isinstance(part, str) else str(part.get("type", "text"))
        text = part if isinstance(part, str) else part.get("text")
        if kind not in _TEXT_PARTS:
            media = (name for word, name in _MEDIA.items() if word in kind)
            uncounted.append(f"{next(media, f'a “{brief(kind, 30)}” part')} in {place.lower()}")
        elif isinstance(text, str):
            texts.append(text)
        else:
            raise InputError(f'{place}: a text part must have a string in "text".')
    return tuple(texts)


def _call(call: Any, place: str) -> Call:
    function = call.get("function", call) if isinstance(call, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise InputError(f'{place}: a tool call must have a "function" with a "name".')
    arguments = function.get("arguments", "{}")
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments or {}, ensure_ascii=False)
    return Call(_optional_text(call, "id", place), function["name"], arguments)


def _tools(body: Json, uncounted: list[str]) -> list[Json]:
    given = body.get("tools") or body.get("functions") or []
    if not isinstance(given, list) or not all(isinstance(tool, dict) for tool in given):
        raise InputError('"tools" must be a list of objects.')
    tools = []
    for number, tool in enumerate(given, start=1):
        kind, function = tool.get("type", "function"), tool.get("function", tool)
        if kind != "function":
            uncounted.append(f"the built-in tool “{brief(kind, 30)}”")
        elif not isinstance(function, dict) or not isinstance(function.get("name"), str):
            raise InputError(f'Tool {number:,} must have a "function" with a "name".')
        elif "function" in tool:
            tools.append(tool)
        else:
            names = {"input_schema": "parameters"}
            flat = {names.get(key, key): value for key, value in tool.items() if key != "type"}
            tools.append({"type": "function", "function": flat})
    return tools
