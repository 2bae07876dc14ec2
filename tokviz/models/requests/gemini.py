"""Reads a body of Gemini's generateContent or embedContent, as REST or Google's SDKs write it."""

import re
from typing import Any

from tokviz.errors import InputError, brief, quoted
from tokviz.models.requests.draft import Content, Draft, as_text, message_list, table, tables
from tokviz.models.requests.request import Json

_ROLES = {"user": "user", "model": "assistant", "function": "user", "tool": "user"}
_READ = {
    *("model", "contents", "content", "systemInstruction", "tools", "toolConfig", "cachedContent"),
    *("maxOutputTokens", "candidateCount", "responseSchema", "responseJsonSchema"),
    *("mediaResolution", "serviceTier"),
}
# These steer sampling, delivery or records, and add nothing to the prompt.
_WITHOUT_TOKENS = {
    *("temperature", "topP", "topK", "seed", "stopSequences", "presencePenalty", "logprobs"),
    *("frequencyPenalty", "responseLogprobs", "responseMimeType", "responseModalities", "labels"),
    *("thinkingConfig", "safetySettings", "speechConfig", "imageConfig", "httpOptions", "store"),
    *("automaticFunctionCalling", "taskType", "outputDimensionality"),
}
_PART_SETTINGS = {"thought", "mediaResolution", "videoMetadata"}
_DECLARED = {"parametersJsonSchema": "parameters", "responseJsonSchema": "response"}


def is_geminis(body: Json) -> bool:
    return "contents" in body or (isinstance(body.get("content"), dict) and "role" not in body)


def _fields(value: Any, name: str) -> Json:
    """The API takes each field's name in snake case too."""
    items = table(value, name).items()
    return {re.sub(r"_(\w)", lambda found: found[1].upper(), key): each for key, each in items}


def read(body: Json) -> Draft:
    draft, fields = Draft("gemini"), _fields(body, "body")
    for key in ("config", "generationConfig"):
        fields |= _fields(fields.pop(key, None), key)
    detail = fields.get("mediaResolution")
    if fields.get("systemInstruction"):
        draft.add(_content(fields["systemInstruction"], 0, draft, detail))
    given = fields.get("contents", fields.get("content"))
    items = message_list(given if isinstance(given, list) else [given])
    # The SDKs take the parts of one message without the message around them.
    if items and not any(isinstance(item, dict) and "parts" in item for item in items):
        items = [{"parts": items}]
    for number, item in enumerate(items, start=1):
        draft.add(_content(item, number, draft, detail))
    if "contents" not in fields or "embed" in str(fields.get("model")):
        draft.settings |= {"is_chat": False, "is_embedding": True}
    _read_tools(fields, draft)
    if schema := fields.get("responseSchema") or fields.get("responseJsonSchema"):
        draft.set_schema(schema)
    if fields.get("cachedContent"):
        draft.leave_out("the stored content in cachedContent")
    if tier := fields.get("serviceTier"):
        draft.settings["service"] = (("service_tier", str(tier).lower()),)
    draft.set_count("max_output", fields, "maxOutputTokens")
    draft.set_count("replies", fields, "candidateCount", least=1)
    draft.name_unknown(fields, _READ | _WITHOUT_TOKENS)
    return draft


def _content(item: Any, number: int, draft: Draft, detail: object) -> Content:
    item = item if isinstance(item, dict) and "parts" in item else {"parts": item}
    role = _ROLES.get(str(item.get("role") or "user").lower()) if number else "system"
    if role is None:
        raise InputError(
            f"Message {number:,} has the role {quoted(item['role'])}. "
            "Gemini’s roles are user and model."
        )
    content = Content(role, number)
    draft.name_unknown(item, {"role", "parts"}, content.place)
    for part in item["parts"] if isinstance(item["parts"], list) else [item["parts"]]:
        if not isinstance(part, str | dict):
            raise content.problem('a part must be an object such as {"text": "Hi"}')
        fields = {"text": part} if isinstance(part, str) else _fields(part, "parts")
        _read_part(fields, content, draft, detail)
    return content


def _read_part(part: Json, content: Content, draft: Draft, detail: object) -> None:
    for kind, value in part.items():
        if value is None or kind in _PART_SETTINGS:
            continue
        if kind == "text":
            content.add_text(value)
        elif kind == "functionCall":
            call = table(value, kind)
            content.add_call(call.get("id"), call.get("name"), call.get("args"))
        elif kind == "functionResponse":
            given = table(value, kind)
            result = content.add_result(given.get("id"), content.text_field(given, "name"))
            result.add_text(as_text(given.get("response", {})))
            draft.name_unknown(given, {"id", "name", "response"}, content.place)
        elif kind in ("inlineData", "fileData"):
            media = _fields(value, kind)
            media_type = str(media.get("mimeType")).partition("/")[0]
            if media_type == "image":
                own = table(part.get("mediaResolution"), "mediaResolution").get("level")
                level = str(own or detail or "auto").lower().removeprefix("media_resolution_")
                draft.add_image(content, media.get("data"), media.get("fileUri"), level)
            else:
                known = media_type if media_type in ("audio", "video") else "file"
                draft.leave_out_part(known, content)
        else:
            draft.leave_out_part("reasoning" if kind == "thoughtSignature" else kind, content)


def _read_tools(fields: Json, draft: Draft) -> None:
    given = fields.get("tools")
    for tool in tables([given] if isinstance(given, dict) else given, "tools"):
        for kind, value in _fields(tool, "tools").items():
            if kind != "functionDeclarations":
                if value is not None:
                    draft.leave_out(f"the built-in tool “{brief(kind, 30)}”")
                continue
            for declared in tables(value, kind):
                items = _fields(declared, kind).items()
                draft.add_tool({_DECLARED.get(k, k): v for k, v in items if v is not None})
    config = _fields(fields.get("toolConfig"), "toolConfig")
    draft.name_unknown(config, {"functionCallingConfig"}, "“toolConfig”")
    calling = _fields(config.get("functionCallingConfig"), "functionCallingConfig")
    mode, allowed = str(calling.get("mode")).upper(), calling.get("allowedFunctionNames")
    if mode == "ANY":
        draft.require_tool(allowed[0] if isinstance(allowed, list) and len(allowed) == 1 else None)
    elif mode == "NONE":
        draft.settings["tool_choice"] = "none"
