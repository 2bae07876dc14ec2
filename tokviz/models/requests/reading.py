"""Takes the JSON of a request, finds which maker's API it is for, and returns a `Request`."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from tokviz._wording import plural
from tokviz.errors import InputError
from tokviz.models.requests import bedrock, gemini, openai_anthropic
from tokviz.models.requests.draft import EXPECTED, Draft
from tokviz.models.requests.json_source import parsed
from tokviz.models.requests.request import Json, Request
from tokviz.tokenizers.split import to_utf8

# OpenAI, Anthropic, Google and Bedrock each wrap a batch's request under one of these names.
_WRAPPED = ("body", "params", "request", "modelInput", "generateContentRequest")
_BATCH_IDS = {"custom_id", "key", "recordId"}
_WRAPPER_FIELDS = {*_BATCH_IDS, "method", "url", "model", "modelId", "contentType", "accept"}
_WRAPPER_FIELDS |= {"headers", "metadata"}
_MOST_NAME_CHARS = 300


def read_request(source: str) -> Request:
    to_utf8(source)
    if not source.strip():
        raise InputError(f"The request is empty. {EXPECTED}")
    try:
        return read_body(_batch_file(source) or parsed(source))
    except RecursionError as error:
        raise InputError("The JSON is nested too deeply.") from error


def _batch_file(source: str) -> Json | None:
    """Returns the lines of a batch file as one batch, of which only the first is parsed."""
    first, _, rest = source.strip().partition("\n")
    if rest and first.rstrip().endswith("}"):
        with suppress(InputError):
            line = parsed(first)
            if isinstance(line, dict) and not _BATCH_IDS.isdisjoint(line):
                return {"requests": [line, *filter(str.strip, rest.split("\n"))]}
    return None


def read_body(body: Any) -> Request:
    others = 0
    if isinstance(body, dict) and isinstance(batch := body.get("requests"), list) and batch:
        body, others = batch[0], len(batch) - 1
    wrapper, body = _unwrapped(body)
    draft = _read(body, is_for_embeddings="embeddings" in str(wrapper.get("url")))
    draft.name_unknown(wrapper, _WRAPPER_FIELDS)
    if others:
        draft.leave_out(f"the batch’s {plural(others, 'other request')}")
    names = (each.get(key) for each in (body, wrapper) for key in ("model", "modelId"))
    model = next((name.strip() for name in names if isinstance(name, str)), "")
    draft.settings["model"] = model[:_MOST_NAME_CHARS] or None
    draft.settings["is_batch"] = not _BATCH_IDS.isdisjoint(wrapper)
    request = draft.finished()
    last = request.messages[-1] if request.messages else None
    can_continue = last is not None and last.has_text and not last.calls
    # Anthropic's API goes on from an assistant's last message without being asked to.
    is_claude = request.api in ("anthropic", "bedrock") or "claude" in model.lower()
    is_prefill = is_claude and last is not None and last.role == "assistant"
    return replace(request, continues_last=can_continue and (request.continues_last or is_prefill))


def _unwrapped(body: Any) -> tuple[Json, Json]:
    """Returns the fields around the request's body, and the body."""
    if not isinstance(body, dict) or "role" in body:
        items = [body] if isinstance(body, dict) else body
        has_parts = isinstance(items, list) and any(
            isinstance(item, dict) and "parts" in item for item in items
        )
        return {}, {"contents" if has_parts else "messages": items}
    match body:
        case {"input": {"converse": dict(counted)}, **around}:  # This is Bedrock's CountTokens.
            return around, counted
    for key in _WRAPPED if body.keys().isdisjoint({"messages", "contents", "input"}) else ():
        inner = body.get(key)
        # Bedrock's InvokeModel takes the body as a string.
        inner = parsed(inner) if key == "body" and isinstance(inner, str) else inner
        if isinstance(inner, dict):
            return {name: value for name, value in body.items() if name != key}, inner
    return {}, body


def _read(body: Json, *, is_for_embeddings: bool) -> Draft:
    if gemini.is_geminis(body):
        return gemini.read(body)
    if bedrock.is_bedrocks(body):
        return bedrock.read(body)
    # OpenAI's SDK sends the fields of `extra_body` beside the others.
    extra = body["extra_body"] if isinstance(body.get("extra_body"), dict) else {}
    fields = {key: value for key, value in body.items() if key not in ("extra_body", "modelId")}
    return openai_anthropic.read(fields | extra, is_for_embeddings=is_for_embeddings)
