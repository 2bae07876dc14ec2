"""Reads a body of Amazon Bedrock's Converse API, in which a block's one key is its kind."""

from contextlib import suppress
from json import loads
from typing import Any

from tokviz.errors import InputError, brief
from tokviz.models.requests.draft import Content, Draft, as_text, message_list, table, tables
from tokviz.models.requests.request import Json

_OWN_FIELDS = {"toolConfig", "inferenceConfig", "additionalModelRequestFields", "outputConfig"}
_READ = {"modelId", "messages", "system", "serviceTier", *_OWN_FIELDS}
# These steer sampling, delivery or records, and add nothing to the prompt.
_WITHOUT_TOKENS = {"additionalModelResponseFieldPaths", "requestMetadata", "performanceConfig"}
_MODEL_SETTINGS = {"top_k", "thinking", "reasoning_config", "anthropic_beta"}


def is_bedrocks(body: Json) -> bool:
    """Its model is in the address, so a body may be known only by its blocks, which lack a type."""
    messages = body.get("messages")
    if not isinstance(messages, list):
        return "promptVariables" in body
    contents = [each.get("content") for each in messages if isinstance(each, dict)]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    is_untyped = all(isinstance(block, dict) and "type" not in block for block in blocks)
    is_bare = "model" not in body and all(isinstance(content, list) for content in contents)
    return is_untyped and (is_bare or not body.keys().isdisjoint(_OWN_FIELDS))


def read(body: Json) -> Draft:
    draft = Draft("bedrock")
    if body.get("system"):
        _read_blocks(body["system"], instructions := Content("system", 0), draft)
        draft.add(instructions)
    for number, item in enumerate(message_list(body.get("messages", [])), start=1):
        if not isinstance(item, dict) or item.get("role") not in ("user", "assistant", "system"):
            raise InputError(f"Message {number:,} must have the role user or assistant.")
        _read_blocks(item.get("content"), content := Content(item["role"], number), draft)
        draft.name_unknown(item, {"role", "content"}, content.place)
        draft.add(content)
    _read_tools(table(body.get("toolConfig"), "toolConfig"), draft)
    _read_schema(table(body.get("outputConfig"), "outputConfig"), draft)
    inference = table(body.get("inferenceConfig"), "inferenceConfig")
    draft.set_count("max_output", inference, "maxTokens")
    if tier := table(body.get("serviceTier"), "serviceTier").get("type"):
        draft.settings["service"] = (("service_tier", str(tier)),)
    extra = "additionalModelRequestFields"
    settings = table(body.get(extra), extra)
    draft.set_thinking(settings.get("thinking") or settings.get("reasoning_config"))
    draft.name_unknown(settings, _MODEL_SETTINGS, f"“{extra}”")
    draft.name_unknown(body, _READ | _WITHOUT_TOKENS | {"model"})
    return draft


def _read_blocks(blocks: Any, content: Content, draft: Draft) -> None:
    for block in tables([{"text": blocks}] if isinstance(blocks, str) else blocks, "content"):
        for kind, value in block.items():
            _read_block(kind, value, content, draft)


def _read_block(kind: str, value: Any, content: Content, draft: Draft) -> None:
    match kind, value:
        case "text", _:
            content.add_text(value)
        case "json", _:
            content.add_text(as_text(value))
        case "guardContent", {"text": {"text": text}}:
            content.add_text(text)
        case "image", dict():
            source = table(value.get("source"), "source")
            address = table(source.get("s3Location"), "s3Location").get("uri")
            draft.add_image(content, source.get("bytes"), address)
        case "toolUse", dict():
            content.add_call(value.get("toolUseId"), value.get("name"), value.get("input"))
        case "toolResult", dict():
            _read_blocks(value.get("content"), content.add_result(value.get("toolUseId")), draft)
        case "cachePoint", _:
            content.mark_cache(value)
        case _:
            draft.leave_out_part(kind, content)


def _read_tools(config: Json, draft: Draft) -> None:
    for tool in tables(config.get("tools"), "tools"):
        for kind, value in tool.items():
            if kind == "toolSpec":
                function = dict(table(value, kind))
                schema = table(function.pop("inputSchema", None), "inputSchema").get("json")
                draft.add_tool(function | {"parameters": schema or {}})
            elif kind == "cachePoint":
                draft.mark_cached_tools(value)
            else:
                draft.leave_out(f"the built-in tool “{brief(kind, 30)}”")
    choice = table(config.get("toolChoice"), "toolChoice")
    if "any" in choice or "tool" in choice:
        draft.require_tool(table(choice.get("tool"), "tool").get("name"))
    draft.name_unknown(config, {"tools", "toolChoice"}, "“toolConfig”")


def _read_schema(config: Json, draft: Draft) -> None:
    match config:
        case {"textFormat": {"structure": {"jsonSchema": {"schema": schema, **labels}}}}:
            with suppress(TypeError, ValueError, RecursionError):  # The API takes it as a string.
                schema = loads(schema)
            draft.set_schema(schema, name=labels.get("name"), description=labels.get("description"))
            draft.name_unknown(config, {"textFormat"}, "“outputConfig”")
        case _:
            draft.name_unknown(config, (), "“outputConfig”")
