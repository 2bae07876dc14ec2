"""Gathers what a maker's reader finds in a body, and turns it into a `Request`."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from tokviz._limits import MAX_MESSAGES, MAX_REQUEST_IMAGES
from tokviz.errors import InputError, brief, quoted
from tokviz.models.requests.image_size import size_of_data
from tokviz.models.requests.request import Api, CacheMark, Call, Image, Json, Message, Request

EXPECTED = 'Give a list such as [{"role": "user", "content": "Hi"}], or a whole request body.'
_ADDRESS_CHARS = 300
_MEDIA = {
    "audio": "audio",
    "video": "a video",
    "document": "a document",
    "file": "a file",
    "thinking": "reasoning",
    "reasoning": "reasoning",
}


@dataclass
class Content:
    """What one message of the body holds. Each tool result in it becomes a message of its own."""

    role: str
    number: int
    name: str | None = None
    call_id: str | None = None
    texts: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: list["Content"] = field(default_factory=list)
    reasoning: str = ""
    is_in_parts: bool = False
    cache_mark: CacheMark | None = None

    @property
    def place(self) -> str:
        return f"message {self.number:,}" if self.number else "the instructions"

    def problem(self, what: str) -> InputError:
        return InputError(f"{self.place.capitalize()}: {what}.")

    def text_field(self, holder: Json, key: str) -> str | None:
        if not isinstance(value := holder.get(key), str | None):
            raise self.problem(f'"{key}" must be a string')
        return value or None

    def add_text(self, text: object) -> None:
        if not isinstance(text, str):
            raise self.problem('a text part must have a string in "text"')
        self.texts.append(text)

    def add_call(self, call_id: object, name: object, arguments: object) -> None:
        if not isinstance(name, str):
            raise self.problem('a tool call must have a "name"')
        text = as_text({} if arguments is None else arguments)
        self.calls.append(Call(str(call_id) if call_id else None, name, text))

    def add_result(self, call_id: object, name: str | None = None) -> "Content":
        self.results.append(Content("tool", self.number, name, str(call_id) if call_id else None))
        return self.results[-1]

    def mark_cache(self, setting: object) -> None:
        is_after_result = self.results and not self.texts
        last = self.results[-1] if is_after_result else self
        last.cache_mark = CacheMark(None, len(last.texts), _lasts_an_hour(setting))


class Draft:
    def __init__(self, api: Api) -> None:
        self.settings: Json = {"api": api}
        """These are fields of `Request`."""
        self.messages: list[Message] = []
        self._tools: list[Json] = []
        self._uncounted: dict[str, None] = {}
        self._images = 0
        self._cache_mark: CacheMark | None = None

    def leave_out(self, what: str, content: Content | None = None) -> None:
        self._uncounted[f"{what} in {content.place}" if content else what] = None

    def leave_out_part(self, kind: object, content: Content) -> None:
        media = (name for word, name in _MEDIA.items() if word in str(kind).lower())
        self.leave_out(next(media, f"a “{brief(kind, 30)}” part"), content)

    def name_unknown(self, holder: Json, known: Container[str], place: str = "") -> None:
        for key, value in holder.items():
            if key not in known and value not in (None, "", [], {}):
                self.leave_out(f"the field “{brief(key, 30)}”{place and f' in {place}'}")

    def add_image(
        self, content: Content, data: object, address: object, detail: object = None
    ) -> None:
        """`data` is the image in Base64, or None if the request holds only its address."""
        self._images += 1
        if self._images > MAX_REQUEST_IMAGES:
            raise InputError(f"The request has over {MAX_REQUEST_IMAGES:,} images, the limit.")
        name = str(address or data)[-_ADDRESS_CHARS:]
        content.images.append(Image(self._images, size_of_data(data), str(detail or "auto"), name))

    def add_tool(self, function: object) -> None:
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            raise InputError(f'Tool {len(self._tools) + 1:,} must have a "name".')
        self._tools.append({"type": "function", "function": function})

    def require_tool(self, name: object = None) -> None:
        self.settings |= {"tool_choice": "required", "required_tool": str(name) if name else None}

    def set_schema(self, schema: object, **labels: object) -> None:
        self.settings["schema"] = {"schema": schema} | {k: str(v) for k, v in labels.items() if v}

    def set_count(self, name: str, fields: Json, key: str, least: int = 0) -> None:
        """The first count is kept. Exports also write one as `4000.0` or `"4000"`."""
        value = fields.get(key)
        if value is None or value == "inf":  # This is how some hosts say that there is no limit.
            return
        if not re.fullmatch(r"-?[0-9]{1,15}(\.0)?", str(value)):
            raise InputError(f'"{key}" must be a whole number, not {quoted(value)}.')
        if (count := int(float(value))) >= least:
            self.settings.setdefault(name, count)

    def set_thinking(self, setting: object) -> None:
        self.settings["thinks"] = isinstance(setting, dict) and setting.get("type") == "enabled"

    def mark_cached_tools(self, setting: object) -> None:
        self._cache_mark = self._cache_mark or CacheMark(None, 0, _lasts_an_hour(setting))

    def mark_all_cached(self, setting: object) -> None:
        if self.messages:
            parts = len(self.messages[-1].parts)
            self._cache_mark = CacheMark(len(self.messages) - 1, parts, _lasts_an_hour(setting))

    def add(self, content: Content) -> None:
        for result in content.results:
            self.add(result)
        if content.results and not (content.texts or content.images or content.calls):
            return
        if content.cache_mark:
            self._cache_mark = content.cache_mark._replace(message=len(self.messages))
        self.messages.append(
            Message(
                content.role,
                tuple(content.texts),
                tuple(content.calls),
                content.name,
                content.call_id,
                tuple(content.images),
                content.reasoning,
                content.number,
                content.is_in_parts,
            )
        )

    def finished(self) -> Request:
        if not self.messages and not self.settings.get("given_ids"):
            raise InputError("The request has no messages. Add one.")
        return Request(
            tuple(self.messages),
            tools=self._tools,
            uncounted=tuple(self._uncounted),
            cache_mark=self._cache_mark,
            **self.settings,
        )


def _lasts_an_hour(setting: object) -> bool:
    return isinstance(setting, dict) and setting.get("ttl") == "1h"


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def message_list(items: Any) -> list[Any]:
    if not isinstance(items, list):
        raise InputError(f"The JSON has no list of messages. {EXPECTED}")
    if len(items) > MAX_MESSAGES:
        raise InputError(f"The request has {len(items):,} messages; the limit is {MAX_MESSAGES:,}.")
    return items


def table(value: Any, name: str) -> Json:
    """Returns a field that must be an object, or an empty one if it is absent."""
    if not isinstance(value, dict | None):
        raise InputError(f'"{name}" must be an object.')
    return value or {}


def tables(value: Any, name: str) -> list[Json]:
    """Returns a field that must be a list of objects, or an empty list if it is absent."""
    if not isinstance(value, list | None) or not all(isinstance(x, dict) for x in value or []):
        raise InputError(f'"{name}" must be a list of objects.')
    return value or []
