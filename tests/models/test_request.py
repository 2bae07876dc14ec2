import json

import pytest

from tests.conversations import CALL, QUESTION, SYSTEM, TOOL, say
from tokviz import InputError
from tokviz.models.chat.request import read_request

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
    parts = [{"type": "image_url", "image_url": {}}, {"type": "input_audio"}, {"type": "odd"}]
    body = {
        "messages": [SYSTEM, say("user", parts, reasoning_content="Hm")],
        "tools": [{"type": "web_search"}],
        "response_format": {"type": "json_schema"},
    }
    assert read_request(json.dumps(body)).uncounted == (
        "“reasoning_content” in message 2",
        "an image in message 2",
        "audio in message 2",
        "a “odd” part in message 2",
        "the built-in tool “web_search”",
        "the schema of the response format",
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('[\n  {"role": "user" "content": ""}]', "line 2, column 19"),
        ("```json\n[{'role': 1}]\n```", "line 2, column 3: .* straight double quotes"),
        ("{}\n{}", "One request is counted at a time"),
        ("", "empty"),
        ("[]", "no messages"),
        ("7", "no list of messages"),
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
