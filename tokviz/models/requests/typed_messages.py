"""Reads the messages of OpenAI's and Anthropic's bodies, whose parts each have a `type`.

One reader takes both, since a plain conversation is the same in each and gateways mix them.
"""

from typing import Any

from tokviz._wording import joined
from tokviz.errors import InputError, brief, quoted
from tokviz.models.requests.draft import Content, Draft, message_list, tables
from tokviz.models.requests.request import INSTRUCTING, Json

_ROLES = (*INSTRUCTING, "user", "assistant", "tool")
_CALL_ITEMS = ("function_call", "custom_tool_call")
_RESULT_ITEMS = ("function_call_output", "custom_tool_call_output")
# These fields never reach the prompt.
_BOOKKEEPING = {"type", "id", "status", "weight", "annotations", "logprobs", "citations", "phase"}
_BOOKKEEPING |= {"cache_control", "prompt_cache_breakpoint", "index", "caller", "parsed"}
_MESSAGE_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id", "function_call"}
_MESSAGE_FIELDS |= {"refusal", "reasoning_content", "reasoning", "prefix", *_BOOKKEEPING}
_ITEM_FIELDS = {"call_id", "name", "arguments", "input", "output", *_BOOKKEEPING}
_PART_FIELDS = {"text", "refusal", "image_url", "detail", "file_id", "source", "name", "input"}
_PART_FIELDS |= {"tool_use_id", "content", "is_error", *_BOOKKEEPING}


def read_instructions(value: Any, draft: Draft) -> None:
    if value:
        _read_parts(value, content := Content("system", 0), draft)
        draft.add(content)


def read_messages(items: Any, draft: Draft) -> None:
    contents: list[Content] = []
    for number, item in enumerate(message_list(items), start=1):
        if not isinstance(item, dict):
            raise InputError(f'Message {number:,} is not an object with a "role" and a "content".')
        kind = "message" if "role" in item else item.get("type", "message")
        if kind == "message":
            contents.append(_message(item, number, draft))
        elif kind in _CALL_ITEMS:
            # The Responses API lists a turn's calls apart, and the model reads them as one turn.
            if not contents or contents[-1].role != "assistant":
                contents.append(Content("assistant", number))
            arguments = item.get("arguments", item.get("input"))
            contents[-1].add_call(item.get("call_id"), item.get("name"), arguments)
            draft.name_unknown(item, _ITEM_FIELDS, f"message {number:,}")
        elif kind in _RESULT_ITEMS:
            contents.append(result := Content("tool", number))
            result.call_id = result.text_field(item, "call_id")
            _read_parts(item.get("output"), result, draft)
            draft.name_unknown(item, _ITEM_FIELDS, result.place)
        else:
            draft.leave_out(f"the items of type “{brief(kind, 30)}”")
    for content in contents:
        draft.add(content)


def _message(item: Json, number: int, draft: Draft) -> Content:
    role = "tool" if item.get("role") == "function" else item.get("role")
    if role not in _ROLES:
        problem = "no role" if role is None else f"the role {quoted(role)}"
        raise InputError(f"Message {number:,} has {problem}. The roles are {joined(_ROLES)}.")
    content = Content(role, number, is_in_parts=isinstance(item.get("content"), list))
    calls = item.get("tool_calls") or ([item["function_call"]] if item.get("function_call") else [])
    if calls and role != "assistant":
        raise content.problem('only an assistant message can have "tool_calls"')
    if not (calls or item.keys() & {"content", "audio", "refusal"}):
        raise InputError(f'Message {number:,} has no "content".')
    draft.name_unknown(item, _MESSAGE_FIELDS, content.place)
    content.name = content.text_field(item, "name")
    content.call_id = content.text_field(item, "tool_call_id") if role == "tool" else None
    reasoning = item.get("reasoning_content") or item.get("reasoning")
    content.reasoning = str(reasoning or "")
    _read_parts(item.get("content"), content, draft)
    _read_parts(item.get("refusal") or None, content, draft)
    for call in tables(calls, "tool_calls"):
        inner = call.get("function") or call.get("custom") or call
        inner = inner if isinstance(inner, dict) else {}
        arguments = inner.get("arguments", inner.get("input"))
        content.add_call(call.get("id"), inner.get("name"), arguments)
        draft.name_unknown(call, {"function", "custom", *_ITEM_FIELDS}, content.place)
    if item.get("cache_control"):
        content.mark_cache(item["cache_control"])
    # Mistral and DeepSeek mark in this way a last message that the model is to continue.
    draft.settings["continues_last"] = item.get("prefix") is True
    return content


def _read_parts(value: Any, content: Content, draft: Draft) -> None:
    if not isinstance(value, str | list | None):
        raise content.problem('"content" must be a string or a list of parts')
    for part in [value] if isinstance(value, str) else value or []:
        if isinstance(part, str):
            content.add_text(part)
        elif isinstance(part, dict):
            _read_part(part, content, draft)
            if part.get("cache_control"):
                content.mark_cache(part["cache_control"])
        else:
            raise content.problem('a content part must be an object with a "type"')


def _read_part(part: Json, content: Content, draft: Draft) -> None:
    source = part["source"] if isinstance(part.get("source"), dict) else {}
    match part.get("type", "text"):
        case "text" | "input_text" | "output_text":
            content.add_text(part.get("text"))
        case "refusal":
            content.add_text(part.get("refusal"))
        case "image_url" | "input_image":
            image = part.get("image_url")
            image = image if isinstance(image, dict) else {"url": image}
            data = url if (url := str(image.get("url"))).startswith("data:") else None
            address = part.get("file_id") or url
            draft.add_image(content, data, address, image.get("detail") or part.get("detail"))
        case "image":
            draft.add_image(content, source.get("data"), source.get("url") or source.get("file_id"))
        case "tool_use":
            content.add_call(part.get("id"), part.get("name"), part.get("input"))
        case "tool_result":
            _read_parts(part.get("content"), content.add_result(part.get("tool_use_id")), draft)
        case "document" if source.get("type") == "text":
            content.add_text(source.get("data"))
            draft.leave_out("what the maker puts around a document", content)
        case other:
            return draft.leave_out_part(other, content)
    return draft.name_unknown(part, _PART_FIELDS, content.place)
