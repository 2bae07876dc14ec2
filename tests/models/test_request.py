import json
from dataclasses import replace

import pytest

from tests.conversations import CALL, QUESTION, SYSTEM, TOOL, counted, image_url, picture, say
from tokviz import InputError
from tokviz.models.requests.reading import read_request


def read(body):
    return read_request(json.dumps(body))


PLAIN = json.dumps([SYSTEM, QUESTION], indent=2)


@pytest.mark.parametrize(
    "source",
    [
        json.dumps({"model": "x", "temperature": 1, "messages": [SYSTEM, QUESTION]}),
        json.dumps({"custom_id": "1", "body": {"messages": [SYSTEM, QUESTION]}}),
        json.dumps({"instructions": SYSTEM["content"], "input": QUESTION["content"]}),
        json.dumps([SYSTEM, say("user", [{"type": "text", "text": QUESTION["content"]}])]),
        f"```json\n{PLAIN}\n```\n",
        PLAIN.replace("\n", "\r\n"),
    ],
)
def test_forms_of_one_request(source):
    assert read_request(source).messages == read_request(PLAIN).messages


def test_older_and_newer_forms_of_tools():
    expected = read_request(json.dumps({"messages": [say("assistant", None, tool_calls=[CALL])]}))
    item = {"type": "function_call", "call_id": CALL["id"], **CALL["function"]}
    newer = read_request(
        json.dumps({"input": [item], "tools": [{"type": "function", **TOOL["function"]}]})
    )
    older = read_request(json.dumps({"messages": [QUESTION], "functions": [TOOL["function"]]}))
    assert newer.messages == expected.messages
    assert newer.tools == older.tools == [TOOL]


def test_what_cannot_be_counted_is_named():
    parts = [{"type": "input_audio"}, {"type": "odd"}, {"type": "text", "text": "", "bold": True}]
    body = {
        "messages": [SYSTEM, say("user", parts, mood="glad")],
        "tools": [{"type": "web_search"}],
        "response_format": {"type": "json_schema"},
        "temperature": 0,
        "top_z": 0,
    }
    assert read(body).uncounted == (
        "the field “mood” in message 2",
        "audio in message 2",
        "a “odd” part in message 2",
        "the field “bold” in message 2",
        "the built-in tool “web_search”",
        "the response format, which has no schema",
        "the field “top_z”",
    )


FUNCTION, ARGUMENTS, RESULT = TOOL["function"], {"city": "Oslo"}, {"celsius": 4}
NAME, SCHEMA, PNG = FUNCTION["name"], FUNCTION["parameters"], image_url(30, 20)
DATA, ABOUT = PNG.partition(",")[2], {"name": NAME, "description": FUNCTION["description"]}
OPENAI = {
    "messages": [
        say("system", "Be brief."),
        say("user", [{"type": "text", "text": "Here?"}, *picture(PNG)["content"]]),
        say(
            "assistant",
            "Wait.",
            tool_calls=[
                {"id": "c", "function": {"name": NAME, "arguments": json.dumps(ARGUMENTS)}}
            ],
        ),
        say("tool", json.dumps(RESULT), tool_call_id="c"),
    ],
    "tools": [TOOL],
    "tool_choice": {"type": "function", "function": {"name": NAME}},
    "response_format": {"type": "json_schema", "json_schema": {"schema": SCHEMA}},
    "max_completion_tokens": 70,
}
RESPONSES = {
    "instructions": "Be brief.",
    "input": [
        say(
            "user",
            [{"type": "input_text", "text": "Here?"}, {"type": "input_image", "image_url": PNG}],
        ),
        say("assistant", [{"type": "output_text", "text": "Wait.", "annotations": []}]),
        {"type": "function_call", "call_id": "c", "name": NAME, "arguments": json.dumps(ARGUMENTS)},
        {"type": "function_call_output", "call_id": "c", "output": json.dumps(RESULT)},
    ],
    "tools": [{"type": "function", **FUNCTION}],
    "tool_choice": {"type": "function", "name": NAME},
    "text": {"format": {"type": "json_schema", "schema": SCHEMA}},
    "max_output_tokens": 70,
}
ANTHROPIC = {
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        say("user", ["Here?", {"type": "image", "source": {"type": "base64", "data": DATA}}]),
        say(
            "assistant",
            ["Wait.", {"type": "tool_use", "id": "c", "name": NAME, "input": ARGUMENTS}],
        ),
        say("user", [{"type": "tool_result", "tool_use_id": "c", "content": json.dumps(RESULT)}]),
    ],
    "tools": [{**ABOUT, "input_schema": SCHEMA}],
    "tool_choice": {"type": "tool", "name": NAME},
    "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
    "max_tokens": 70,
}
GEMINI = {
    "system_instruction": {"parts": [{"text": "Be brief."}]},
    "contents": [
        {"parts": [{"text": "Here?"}, {"inline_data": {"mime_type": "image/png", "data": DATA}}]},
        {
            "role": "model",
            "parts": [
                {"text": "Wait."},
                {"functionCall": {"id": "c", "name": NAME, "args": ARGUMENTS}},
            ],
        },
        {"role": "user", "parts": [{"functionResponse": {"id": "c", "response": RESULT}}]},
    ],
    "tools": [{"functionDeclarations": [FUNCTION]}],
    "toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [NAME]}},
    "generationConfig": {"maxOutputTokens": 70, "responseSchema": SCHEMA, "topK": 3},
}
BEDROCK = {
    "system": [{"text": "Be brief."}],
    "messages": [
        say("user", [{"text": "Here?"}, {"image": {"format": "png", "source": {"bytes": DATA}}}]),
        say(
            "assistant",
            [{"text": "Wait."}, {"toolUse": {"toolUseId": "c", "name": NAME, "input": ARGUMENTS}}],
        ),
        say("user", [{"toolResult": {"toolUseId": "c", "content": [{"json": RESULT}]}}]),
    ],
    "toolConfig": {
        "tools": [{"toolSpec": {**ABOUT, "inputSchema": {"json": SCHEMA}}}],
        "toolChoice": {"tool": {"name": NAME}},
    },
    "outputConfig": {"textFormat": {"structure": {"jsonSchema": {"schema": json.dumps(SCHEMA)}}}},
    "inferenceConfig": {"maxTokens": 70},
}
BODIES = {"responses": RESPONSES, "anthropic": ANTHROPIC, "gemini": GEMINI, "bedrock": BEDROCK}


@pytest.mark.parametrize("api", BODIES)
def test_every_makers_body_gives_the_same_request(api):
    expected = read(OPENAI)
    assert read(BODIES[api]) == replace(expected, api=api)
    assert (expected.images[0].size, expected.required_tool) == ((30, 20), NAME)
    assert (expected.max_output, expected.uncounted) == (70, ())


@pytest.mark.parametrize("api", BODIES)
def test_an_unknown_field_is_named_in_every_body(api):
    assert read({**BODIES[api], "extra": 1}).uncounted == ("the field “extra”",)


@pytest.mark.parametrize(
    ("wrapped", "body"),
    [
        (
            {"custom_id": "1", "method": "POST", "url": "/v1/responses", "body": RESPONSES},
            RESPONSES,
        ),
        ({"requests": [{"custom_id": "1", "params": ANTHROPIC}]}, ANTHROPIC),
        ({"key": "1", "request": GEMINI}, GEMINI),
        ({"recordId": "1", "modelInput": BEDROCK}, BEDROCK),
    ],
    ids=BODIES,
)
def test_a_line_of_a_batch(wrapped, body):
    assert read(wrapped) == replace(read(body), is_batch=True)


def test_the_rest_of_a_batch_is_named():
    batch = {"requests": [{"custom_id": "1", "params": ANTHROPIC}] * 3}
    lines = "\r\n".join(map(json.dumps, batch["requests"])) + "\r\n\r\n"
    assert read(batch).uncounted == ("the batch’s 2 other requests",)
    assert read_request(lines) == read(batch)


def test_a_body_for_claude_on_bedrock_is_counted_as_claude():
    found = counted({"anthropic_version": "bedrock-2023-05-31", "messages": [say("user", "Hi")]})
    assert (found.prompt.split.engine.name, found.count.tokens, found.model) == (
        "claude-v3",
        8,
        None,
    )


@pytest.mark.parametrize(
    ("body", "lacking"),
    [
        (
            {"contents": [{"parts": [{"inlineData": {"mimeType": "audio/wav"}}]}]},
            "audio in message 1",
        ),
        ({"contents": "Hi", "cachedContent": "x"}, "the stored content in cachedContent"),
        ({"messages": [say("user", [{"document": {}}])]}, "a document in message 1"),
        ({"messages": [say("user", [{"type": "file"}])]}, "a file in message 1"),
        ({"input": "Hi", "previous_response_id": "x"}, "the earlier response that it continues"),
    ],
)
def test_audio_files_and_stored_conversations_are_named(body, lacking):
    assert read(body).uncounted == (lacking,)


def _values(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from _values(value)


@pytest.mark.parametrize("body", [OPENAI, *BODIES.values()], ids=["openai", *BODIES])
def test_a_value_of_any_wrong_type_is_counted_or_refused_by_name(body):
    body, outcomes = json.loads(json.dumps(body)), set()
    for holder, key in list(_values(body)):
        kept = holder[key]
        for holder[key] in (None, 7, "x", [], [7], {"a": [None]}):
            try:
                outcomes |= {len(counted(body, name).prompt) > 0 for name in ("gpt-4", "gemma4")}
            except InputError:
                outcomes.add("refused")
        holder[key] = kept
    assert {True, "refused"} <= outcomes


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('[\n  {"role": "user" "content": ""}]', "line 2, column 19"),
        ("```json\n[{'role': 1}]\n```", "line 2, column 3: .* straight double quotes"),
        ("{}\n{}", "One request is counted at a time"),
        ("", "empty"),
        ("[]", "no messages"),
        ("7", "no list of messages"),
        ('[{"role": "user ", "content": ""}]', "Message 1 has the role “user·”"),
        ('{"input": "Hi", "max_output_tokens": "n/a"}', "must be a whole number, not “n/a”"),
        ('[{"role": "robot", "content": ""}]', "Message 1 has the role “robot”"),
        ('[{"role": ["user"], "content": ""}]', "Message 1 has the role"),
        ('[{"role": "user", "text": "Hi"}]', 'no "content"'),
        ('[{"role": "user", "content": 5}]', "string or a list"),
        ('[{"role": "user", "content": "\\ud83e"}]', "half of an emoji"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps([QUESTION] * 5_001), "limit is 5,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_request_is_told_why(source, message):
    with pytest.raises(InputError, match=message):
        read_request(source)


def test_a_reasoning_item_is_named_and_the_rest_is_read():
    request = read_request(json.dumps({"input": [QUESTION, {"type": "reasoning", "summary": []}]}))
    assert (len(request.messages), request.uncounted) == (1, ("the items of type “reasoning”",))


@pytest.mark.parametrize(
    ("written", "count"), [(4000.0, 4000), ("4000", 4000), (-1, None), ("inf", None)]
)
def test_a_count_as_exports_and_hosts_write_it(written, count):
    body = {"messages": [{"role": "user", "content": "Hi"}], "max_tokens": written, "n": 2.0}
    request = read_request(json.dumps(body))
    assert (request.max_output, request.replies) == (count, 2)
