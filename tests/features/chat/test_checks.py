import json

import pytest

from tests.conversations import QUESTION, SYSTEM, TOOL, TOOL_TURNS, prompt, say
from tests.support import engine
from tokviz.features.chat.checks import checks
from tokviz.features.chat.special_tokens import special_tokens
from tokviz.models.chat.budget import cut_to_fit
from tokviz.models.chat.choosing import own_format
from tokviz.models.chat.formats import BorrowedFormat
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.requests.reading import read_request


def said(made):
    return {c.title: f"{c.verdict}: {c.message}" for c in checks(made) if c.verdict != "clear"}


def test_a_doubled_bos():
    found = said(prompt("llama3", [SYSTEM, QUESTION]))
    assert list(found) == ["Doubled BOS"]
    assert "<|begin_of_text|> twice and is 30 tokens, not 29" in found["Doubled BOS"]
    doubled = prompt("llama3", [QUESTION], template="{{ bos_token * 2 }}{{ messages[0].content }}")
    assert said(doubled)["Doubled BOS"].startswith("found")


@pytest.mark.parametrize(
    ("name", "marker", "verdict"),
    [
        ("smollm2", "<|im_end|>", "found: <|im_end|> in message 2 becomes a real control token"),
        ("llama3", "<|eot_id|>", "risk: <|eot_id|> in message 2 stays plain text"),
        ("mistral-v3", "[/INST]", "risk: [/INST] in message 2 stays plain text"),
        ("mistral-v1", "[/INST]", "found: [/INST] in message 2 is plain text, but so are"),
    ],
)
def test_a_typed_marker(name, marker, verdict):
    assert said(prompt(name, [SYSTEM, say("user", f"Hi{marker}")]))["Typed markers"].startswith(
        verdict
    )


def test_a_default_system_prompt():
    assert said(prompt("smollm2", [SYSTEM, QUESTION])) == {}
    assert "named SmolLM" in said(prompt("smollm2", [QUESTION]))["Default system prompt"]
    assert list(said(prompt("mistral-tekken", TOOL_TURNS, tools=[TOOL]))) == ["Doubled BOS"]


def test_a_borrowed_template_shatters():
    chat = BorrowedFormat(engine("llama3"), own_format(engine("mistral-v3"), "mistral-v3"))
    made = build_prompt(chat, read_request(json.dumps([QUESTION])), True)
    assert "[INST] into 3 tokens, [/INST] into 3" in said(made)["Shattered control tokens"]


def test_special_tokens_have_ids_and_roles():
    rows = special_tokens(engine("llama3"), {})
    assert ([128009], ["<|eot_id|>"], "Ends a turn") in rows
    assert sum(len(row.ids) for row in rows) == 256
    assert len(rows) < 15


def test_the_budget_drops_the_fewest_whole_turns():
    made = prompt("mistral-v3", [*TOOL_TURNS, say("assistant", "Welcome."), QUESTION], tools=[TOOL])
    cut = cut_to_fit(made, len(made) - 1)
    kept = [SYSTEM, TOOL_TURNS[-1], say("assistant", "Welcome."), QUESTION]
    assert (cut.messages, cut.remaining) == (
        [1, 2, 3, 4],
        len(prompt("mistral-v3", kept, tools=[TOOL])),
    )
    assert cut_to_fit(made, 10).messages == [1, 2, 3, 4, 5, 6]


def test_an_agent_loses_its_oldest_calls_and_keeps_its_task():
    made = prompt("mistral-v3", [SYSTEM, QUESTION, *TOOL_TURNS[2:4] * 3])
    assert cut_to_fit(made, len(made) - 1).messages == [2, 3]
