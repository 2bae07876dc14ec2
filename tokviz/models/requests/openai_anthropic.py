"""Reads a body of OpenAI's Chat Completions, Responses or embeddings, or Anthropic's Messages."""

from typing import Any

from tokviz.errors import InputError, brief
from tokviz.models.requests.draft import Content, Draft, as_text, message_list, table, tables
from tokviz.models.requests.request import Json
from tokviz.models.requests.typed_messages import read_instructions, read_messages

_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_PRICE_SETTINGS = ("service_tier", "speed")
_STORED = {
    "previous_response_id": "the earlier response that it continues",
    "conversation": "the stored conversation",
    "mcp_servers": "the tools of its mcp_servers",
    "container": "the container and its skills",
    "prediction": "the predicted output",
    "web_search_options": "the web search",
}
_READ = {
    *("model", "messages", "input", "prompt", "system", "instructions", "tools", "functions"),
    *("tool_choice", "function_call", "response_format", "text", "output_config", "output_format"),
    *("chat_template_kwargs", "documents", "enable_thinking", "continue_final_message", "n"),
    *("add_generation_prompt", "reasoning", "reasoning_effort", "thinking", "cache_control"),
    *_OUTPUT_LIMITS,
    *_PRICE_SETTINGS,
    *_STORED,
}
# These steer sampling, delivery or records, and add nothing to the prompt.
_WITHOUT_TOKENS = {
    *("temperature", "top_p", "top_k", "min_p", "seed", "random_seed", "stop", "stop_sequences"),
    *("presence_penalty", "frequency_penalty", "repetition_penalty", "logit_bias", "logprobs"),
    *("top_logprobs", "stream", "stream_options", "user", "metadata", "store", "background"),
    *("safety_identifier", "prompt_cache_key", "prompt_cache_retention", "prompt_cache_options"),
    *("parallel_tool_calls", "max_tool_calls", "modalities", "audio", "include", "truncation"),
    *("verbosity", "anthropic_version", "anthropic_beta", "betas", "echo", "best_of"),
    *("encoding_format", "dimensions", "reasoning_format", "include_reasoning", "timeout"),
}
_TOOL_FIELDS = {"name", "description", "parameters", "strict"}
_TOOL_EXTRAS = {"type", "function", "custom", "input_schema", "cache_control", "format"}
_TOOL_EXTRAS |= {"eager_input_streaming", "allowed_callers"}


def read(body: Json, *, is_for_embeddings: bool) -> Draft:
    is_anthropics = "anthropic_version" in body or "system" in body
    draft = Draft("anthropic" if is_anthropics else "openai")
    draft.settings["is_for_claude"] = "anthropic_version" in body
    if "messages" in body:
        _read_conversation(body["messages"], body, draft)
    elif is_for_embeddings or _is_embedding(body):
        draft.settings["is_embedding"] = True
        _read_bare_inputs(body.get("input"), draft)
    elif isinstance(body.get("prompt"), str | list):
        _read_bare_inputs(body["prompt"], draft)
    else:
        draft.settings["api"] = "responses"
        given = body.get("input", "" if body.get("prompt") else None)
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        _read_conversation(items, body, draft)
    _read_tools(body, draft)
    _read_tool_choice(body.get("tool_choice") or body.get("function_call"), draft)
    _read_schema(body, draft)
    _read_settings(body, draft)
    draft.name_unknown(body, _READ | _WITHOUT_TOKENS)
    return draft


def _is_embedding(body: Json) -> bool:
    """A Responses body has an `input` too, but never a list of bare strings or ids."""
    given = body.get("input")
    if isinstance(given, list) and given:
        return not isinstance(given[0], dict)
    is_named_so = "embed" in str(body.get("model")).lower()
    return is_named_so or not body.keys().isdisjoint({"encoding_format", "dimensions"})


def _read_bare_inputs(given: Any, draft: Draft) -> None:
    is_one = isinstance(given, str) or (isinstance(given, list) and _are_ids(given))
    lengths = []
    for number, item in enumerate(message_list([given] if is_one else given), start=1):
        if isinstance(item, str):
            draft.add(Content("user", number, texts=[item]))
        elif isinstance(item, list) and _are_ids(item):
            lengths.append(len(item))
        else:
            raise InputError(f"Input {number:,} is neither a text nor a list of token ids.")
    draft.settings |= {"is_chat": False, "given_ids": tuple(lengths)}


def _are_ids(items: list[Any]) -> bool:
    return bool(items) and all(type(item) is int for item in items)


def _read_conversation(items: Any, body: Json, draft: Draft) -> None:
    for key in ("system", "instructions"):
        read_instructions(body.get(key), draft)
    read_messages(items, draft)
    if body.get("cache_control"):
        draft.mark_all_cached(body["cache_control"])
    if body.get("prompt"):
        draft.leave_out("the stored prompt and its variables")
    if "messages" in body and body.get("input"):
        draft.leave_out("the field “input”")
    if body.get("continue_final_message") is True:
        draft.settings["continues_last"] = True
    draft.settings["asks_for_reply"] = body.get("add_generation_prompt") is not False


def _read_tools(body: Json, draft: Draft) -> None:
    given = tables(body.get("tools"), "tools") + tables(body.get("functions"), "functions")
    for number, tool in enumerate(given, start=1):
        if tool.get("cache_control"):
            draft.mark_cached_tools(tool["cache_control"])
        kind = tool.get("type") or "function"
        if kind not in ("function", "custom"):
            draft.leave_out(f"the built-in tool “{brief(kind, 30)}”")
            continue
        inner = table(tool.get(kind, tool), kind)
        function = {
            "parameters" if key == "input_schema" else key: value
            for key, value in inner.items()
            if key in _TOOL_FIELDS or key == "input_schema"
        }
        if isinstance(grammar := inner.get("format"), dict) and grammar.get("type") != "text":
            function["description"] = f"{function.get('description', '')}\n{as_text(grammar)}"
        draft.add_tool(function)
        draft.name_unknown(tool | inner, _TOOL_FIELDS | _TOOL_EXTRAS, f"tool {number:,}")


def _read_tool_choice(choice: Any, draft: Draft) -> None:
    choice = choice if isinstance(choice, dict) else {"type": choice or "auto"}
    inner = choice.get("function") or choice.get("custom") or choice
    if isinstance(inner, dict) and inner.get("name"):
        draft.require_tool(inner["name"])
    elif choice.get("type") in ("required", "any"):
        draft.require_tool()
    elif choice.get("type") in ("auto", "none"):
        draft.settings["tool_choice"] = choice["type"]
    else:
        draft.leave_out(f"the tool_choice “{brief(choice.get('type'), 30)}”")


def _read_schema(body: Json, draft: Draft) -> None:
    formats = [table(body.get(key), key) for key in ("response_format", "output_format")]
    for key in ("text", "output_config"):
        settings = table(body.get(key), key)
        formats.append(table(settings.get("format"), "format"))
        draft.name_unknown(settings, {"format", "verbosity", "effort"}, f"“{key}”")
    for each in formats:
        inner = table(each.get("json_schema", each), "json_schema")
        if inner.get("schema") is not None:
            labels = {key: inner.get(key) for key in ("name", "description")}
            draft.set_schema(inner["schema"], **labels)
        elif each.get("type", "text") not in ("text", "json_object"):
            draft.leave_out("the response format, which has no schema")


def _read_settings(body: Json, draft: Draft) -> None:
    for key in _OUTPUT_LIMITS:
        draft.set_count("max_output", body, key)
    draft.set_thinking(body.get("thinking"))
    draft.set_count("replies", body, "n", least=1)
    for key, what in _STORED.items():
        if body.get(key) or (key == "web_search_options" and body.get(key) == {}):
            draft.leave_out(what)
    beside = {key: body[key] for key in ("documents", "enable_thinking") if key in body}
    reasoning = body["reasoning"] if isinstance(body.get("reasoning"), dict) else {}
    effort = body.get("reasoning_effort") or reasoning.get("effort")
    draft.settings |= {
        "template_settings": beside
        | table(body.get("chat_template_kwargs"), "chat_template_kwargs"),
        "reasoning_effort": str(effort) if effort else None,
        "service": tuple((key, str(body[key])) for key in _PRICE_SETTINGS if body.get(key)),
    }
