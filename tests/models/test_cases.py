"""Requests and tokenizers of the kinds that users bring, each with its right value."""

import json

import pytest

from tests.conversations import CASES, case, counted
from tests.support import engine
from tokviz import TokenizerError, load
from tokviz.models.chat.choosing import format_in_folder
from tokviz.models.chat.pieces import SCHEMA
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.requests.reading import read_request
from tokviz.tokenizers.loading import load_named_or_path

FORECASTS = 80
"""Several cases hold one sentence ten times, which takes at least this many tokens."""


@pytest.mark.parametrize(
    ("name", "tokens", "margin", "certainty"),
    [
        ("openai-tools", 73, 1, "estimate"),
        ("openai-call-id", 25, 1, "estimate"),
        ("openai-image-low", 96, 0, "estimate"),
        ("anthropic-batch", 8, 0, "estimate"),
        ("gemini", 4, 0, "estimate"),
        ("embeddings", 2, 0, "exact"),
        ("groq-llama", 47, 0, "exact"),
    ],
)
def test_a_count(name, tokens, margin, certainty):
    count = counted(case(name)).count
    assert (count.tokens, count.certainty) == (pytest.approx(tokens, abs=margin), certainty)


def test_schemas_are_counted_as_estimates():
    openai, anthropic = (counted(case(f"{name}-schema")) for name in ("openai", "anthropic"))
    assert (openai.prompt.tokens_of(SCHEMA) > 20, openai.count.certainty) == (True, "estimate")
    assert (anthropic.prompt.tokens_of(SCHEMA) > FORECASTS, bool(anthropic.count.error)) == (
        True,
        True,
    )
    assert anthropic.count.missing == ("the tools of its mcp_servers",)


@pytest.mark.parametrize("name", [None, "claude-sonnet-4-5", "gemini-2.5-flash"])
def test_calls_and_their_results_are_counted(name):
    blocks, custom = (
        counted(case(each), name) for each in ("anthropic-blocks", "responses-custom")
    )
    assert min(blocks.prompt.message_tokens[2:]) > 3
    assert min(blocks.prompt.message_tokens[3], *custom.prompt.message_tokens[1:]) >= FORECASTS
    assert "print(1)" in counted(case("chat-custom-call"), name).prompt.split.text
    assert blocks.count.missing == custom.count.missing == ()


def test_bedrocks_tools_are_counted_and_its_output_is_reserved():
    found = counted(case("bedrock"))
    assert found.prompt.tool_tokens > FORECASTS
    assert found.lines_on_cost() == ["Reserved for the reply: 4,000 tokens."]


def test_what_is_stored_makes_it_at_least():
    count = counted(case("responses-stored")).count
    assert (str(count), count.missing) == (
        "at least 7 tokens",
        ("the stored prompt and its variables", "the stored conversation"),
    )


@pytest.mark.parametrize("name", [None, "llama3", "mistral-v3", "qwen3", "smollm2"])
def test_parallel_calls_count_the_same_in_both_of_openais_apis(name):
    chat, responses = (
        counted(case(f"{api}-parallel"), name).count for api in ("chat", "responses")
    )
    assert chat.tokens == responses.tokens
    assert bool(chat.missing) == bool(responses.missing) == (name == "smollm2")


def test_a_developer_message_is_the_systems_where_a_template_has_no_such_role():
    body = json.loads(case("developer"))
    made = counted(body, "smollm2").prompt
    body["messages"][0]["role"] = "system"
    assert made.split.text == counted(body, "smollm2").prompt.split.text
    assert made.split.engine is engine("smollm2")


@pytest.mark.parametrize(
    ("name", "tokens"),
    [("string-arguments", 61), ("config-added-token", 4), ("template-kwargs", 16)],
)
def test_a_folders_template_gets_what_it_expects(name, tokens):
    folder = CASES / "tokenizers" / name
    chat = format_in_folder(load_named_or_path(folder / "tokenizer.json"), folder)
    made = build_prompt(chat, read_request((folder / "request.json").read_text()), True)
    assert (len(made), made.uncounted) == (tokens, [])


@pytest.mark.parametrize(
    ("name", "kind"), [("lfs-pointer", "Git LFS pointer"), ("header-only.gguf", "GGUF file")]
)
def test_a_file_that_is_no_tokenizer_is_told_for_what_it_is(name, kind):
    with pytest.raises(TokenizerError, match=f"is a {kind}.*Use a tokenizer.json"):
        load(CASES / "tokenizers" / name)


def test_a_gguf_file_is_not_refused_for_its_size(tmp_path):
    with (path := tmp_path / "model.gguf").open("wb") as stream:
        stream.write(b"GGUF")
        stream.truncate(10**9)
    with pytest.raises(TokenizerError, match="GGUF file"):
        load(path)
