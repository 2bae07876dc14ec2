"""The formats that their makers keep private, against the counts that their APIs recorded."""

import pytest
from sentencepiece import SentencePieceProcessor

from devtools import count_errors
from tests.conversations import QUESTION, SYSTEM, TOOL, TOOL_TURNS, counted, image_url, picture, say
from tests.support import SHARED, assert_span_rules, need, need_ctok, read_cases
from tokviz.models.chat import accuracy
from tokviz.models.chat.images import image_tokens
from tokviz.models.chat.openai_tools import namespace
from tokviz.models.chat.pieces import IMAGES
from tokviz.models.listing import known_model, models
from tokviz.models.requests.image_size import size_of_data
from tokviz.models.requests.request import Image


def test_the_recorded_counts_and_the_shipped_errors():
    need("claude-v3")
    assert len(read_cases(SHARED / "reference" / "openai_api_counts.jsonl")) == 21
    found = count_errors.errors(count_errors.reference())
    openai = [error for errors in found["openai"].values() for error in errors]
    assert (len(openai), max(map(abs, openai)) <= 3) == (21, True)
    assert found["anthropic"] == {"text": [0] * 24}
    assert found == accuracy.measured()["errors"]["reference"]
    assert count_errors.proxy_trial() == accuracy.measured()["proxies"]


@pytest.mark.parametrize(
    ("model", "version"),
    [("claude-3-haiku-20240307", "3.0"), ("claude-opus-4-7", "4.7"), ("claude-sonnet-5", "4.8")],
)
def test_one_message_to_claude_is_ctoks_count(model, version):
    ctok = need_ctok()
    for text in ("Hi", " 12 monkeys\n\n", "日本語 “quoted”", "'tis NASA's"):
        found = counted([say("user", text)], model)
        assert found.count.tokens == ctok.token_count(text, version)
        assert_span_rules(found.prompt.split)


@pytest.mark.parametrize(("choice", "preamble"), [("auto", 496), ("any", 588)])
def test_claude_has_the_tool_preamble_that_anthropic_documents(choice, preamble):
    body = {"messages": [QUESTION], "tools": [TOOL], "tool_choice": {"type": choice}}
    found = counted(body, "claude-sonnet-4-5")
    assert 40 < found.prompt.tool_tokens - preamble < 70
    assert found.count.certainty == "estimate"


def test_an_estimate_gives_the_error_of_each_kind_of_part_that_it_has():
    body = {"messages": [picture(image_url(64, 64))], "tools": [TOOL]}
    error = counted(body, "claude-sonnet-4-5").count.error
    assert "with images whose count Anthropic’s API recorded was 3 tokens off" in error
    assert "the worst was 37 off" in error


def test_gemma4_sums_the_texts_as_googles_sdk_does():
    texts = [SYSTEM["content"], "A coat?", "Yes.", "Thanks"]
    texts += ["get_weather", "The weather.", "city"]
    texts += ["get_weather", "city", "days", "Zürich", "get_weather", "celsius"]
    expected = sum(map(len, SentencePieceProcessor(str(need("gemma4"))).encode(texts)))
    body = {"messages": TOOL_TURNS, "tools": [TOOL]}
    names = ("gemma4", "gemini-2.0-flash", "models/gemini-2.5-flash")
    assert [counted(body, name).count.tokens - expected for name in names] == [0, 0, 21 + 18]


def test_a_range_over_proxies_names_them():
    count = counted([say("user", "नमस्ते, आप कैसे हैं?")], "grok-4").count
    assert count.least <= count.tokens < count.most
    assert "GPT-4o, GPT-4, Llama 3, Llama 4 and Mistral Tekken" in count.error


def test_references_unions_and_loops_in_a_schema():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    fields = {"a": {"$ref": "#/$defs/Node"}, "b": {"anyOf": [{"const": 1}, {"type": "null"}]}}
    parameters = {"properties": fields, "required": ["a"], "$defs": {"Node": node}}
    written = namespace([{"function": {"name": "f", "parameters": parameters}}])
    assert "type f = (_: {\na: {\nnext?: any,\n},\nb?: 1 | null,\n}) => any;" in written


# The sizes and their tokens are the worked examples in each maker's guide.
@pytest.mark.parametrize(
    ("model", "size", "detail", "tokens"),
    [
        ("gpt-4o", (1024, 1024), "high", 765),
        ("gpt-4o", (2048, 4096), "high", 1_105),
        ("gpt-4o", (4096, 8192), "low", 85),
        ("gpt-4.1-mini", (1024, 1024), "auto", 1_659),
        ("gpt-4.1-mini", (1800, 2400), "auto", 2_353),
        ("gpt-6.2-sol", (1024, 1024), "high", 1_229),
        ("gpt-6.2-sol", (2048, 2048), "high", 3_000),
        ("gpt-6.2-sol", (4096, 512), "high", 2_458),
        ("claude-sonnet-4.5", (200, 200), "auto", 64),
        ("claude-sonnet-4.5", (1920, 1080), "auto", 1_560),
        ("claude-sonnet-4.5", (2000, 1500), "auto", 1_564),
        ("claude-opus-4.7", (1920, 1080), "auto", 2_691),
        ("claude-opus-4.7", (3840, 2160), "auto", 4_784),
        ("gemini-2.5-flash", (384, 384), "auto", 258),
        ("gemini-2.5-flash", (960, 540), "auto", 6 * 258),
        ("gemini-3.5-flash", (960, 540), "medium", 560),
    ],
)
def test_an_image_by_its_makers_rule(model, size, detail, tokens):
    rule = known_model(model).framing.images
    assert image_tokens(rule, Image(1, size, detail)) == (tokens, tokens)


@pytest.mark.parametrize(
    "rule", sorted({model.framing.images for model in models().values()} - {""})
)
def test_the_range_of_an_unknown_size_holds_every_size(rule):
    least, most = image_tokens(rule, Image(1, None))
    sides = (1, 33, 383, 640, 769, 1080, 1567, 1920, 2049, 3000, 4032, 7680)
    found = [image_tokens(rule, Image(1, (w, h)))[0] for w in sides for h in sides]
    assert least == min(found) <= max(found) <= most


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_size_is_read_from_a_data_url(kind):
    url = image_url(640, 481, kind)
    assert size_of_data(url) == size_of_data(url.replace("+", "-").rstrip("=")) == (640, 481)
    assert size_of_data(url[:30]) is None


@pytest.mark.parametrize(("name", "tokens"), [("llama-4-scout", 147), ("pixtral-12b", 19 * 20)])
def test_an_open_model_counts_its_images_as_an_estimate(name, tokens):
    message = say("user", ["See", *picture(image_url(300, 300))["content"]])
    found = counted([message], name)
    assert (found.prompt.tokens_of(IMAGES), found.count.certainty) == (tokens, "estimate")
    assert_span_rules(found.prompt.split)
