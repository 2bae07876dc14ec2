"""Models by name, with their prices and limits."""

import json
from datetime import date
from decimal import Decimal

import pytest
from genai_prices import Usage, calc_price

from tests.conversations import QUESTION, counted, say
from tests.support import tokviz
from tokviz import InputError, TokvizError
from tokviz.files import guests, price_list
from tokviz.models.limits import Limits
from tokviz.models.listing import find_model, known_model, models, usual_model
from tokviz.models.prices import Call, Rates, price_source, tariff
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import as_path


@pytest.mark.parametrize(
    ("name", "title", "tokenizer", "price"),
    [
        ("gpt-4o-2024-08-06", "GPT-4o", "o200k_base", 2.5),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-05-13", "o200k_base", 5),
        ("openai/gpt-5-nano", "GPT-5 nano", "o200k_base", 0.05),
        ("ft:gpt-4.1-mini:acme::x1", "GPT-4.1 mini (fine-tuned)", "o200k_base", 0.8),
        ("ft:gpt-5:acme::x1", "GPT-5 (fine-tuned)", "o200k_base", None),
        ("o3-mini", "o3-mini", "o200k_base", 1.1),
        ("Sonnet 4.5", "Claude Sonnet 4.5", "claude-v3", 3),
        ("claude-sonnet-4-5-20250929", "Claude Sonnet 4.5", "claude-v3", 3),
        ("anthropic/claude-opus-4.7", "Claude Opus 4.7", "claude-v4.7", 5),
        ("claude-3-5-haiku@20241022", "Claude Haiku 3.5 on Vertex AI", "claude-v3", 0.8),
        (
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "Claude Sonnet 4.5 on Bedrock",
            "claude-v3",
            3.3,
        ),
        ("models/gemini-2.5-flash", "Gemini 2.5 Flash", "gemma4", 0.3),
        ("llama-3.3-70b-versatile", "Llama 3.3 70B on Groq", "llama3", 0.59),
        (
            "meta-llama/Llama-3.3-70B-Instruct-Turbo",
            "Llama 3.3 70B Turbo on Together",
            "llama3",
            0.88,
        ),
        ("groq/openai/gpt-oss-120b", "gpt-oss-120b on Groq", "o200k_harmony", 0.33),
        ("qwen/qwen3-32b", "Qwen3 32B on Groq", "qwen3", 0.29),
        ("deepseek-ai/DeepSeek-V3", "DeepSeek V3 on Together", "deepseek-v3", 1.25),
        ("vertex_ai/gemini-2.5-pro", "Gemini 2.5 Pro on Vertex AI", "gemma4", None),
        ("llama3.1:8b", "llama3.1:8b", "llama3", None),
    ],
)
def test_a_name_as_people_write_it(name, title, tokenizer, price):
    model = known_model(name)
    assert (model.title, model.tokenizers, tariff(model).rates.input) == (
        title,
        (tokenizer,),
        price,
    )
    assert (catalogue.find(name).name, as_path(name), find_model(model.key)) == (
        tokenizer,
        None,
        model,
    )


@pytest.mark.parametrize(
    "repo", ["meta-llama/Llama-3.1-8B-Instruct", "Qwen/Qwen3-8B", "google/gemma-4-31b-it"]
)
def test_a_hub_repository_is_still_loaded_from_the_hub_but_a_request_may_name_it(repo):
    assert (catalogue.find(repo), known_model(repo).prices) == (None, None)


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("gpt-4-legal", "gpt-4"),
        ("claude-sonnet-9", "claude-sonnet-5"),
        ("sonnet", "claude-sonnet-5.6"),
        ("us.anthropic.claude-haiku-45-v1:0x", "claude-haiku-4.5"),
        ("deepseek-r1-distill-llama-70b", ""),
    ],
)
def test_an_unknown_model_gets_near_names(name, near):
    with pytest.raises(InputError, match=f"There is no model called.*{near}"):
        known_model(name)


def test_every_record_is_whole():
    for model in models().values():
        rates = tariff(model).rates
        assert all(catalogue.find(name).is_subword for name in model.tokenizers)
        assert bool(model.prices) == (rates.input is not None), model.key
        assert not model.is_ranked or None not in (rates.input, rates.output, rates.window), (
            model.key
        )
    chatting = (entry.name for entry in catalogue.listed() if entry.chat)
    assert [name for name in chatting if not usual_model(name)] == ["smollm2"]


def test_limits():
    gpt5, gemini = (tariff(models()[key]).limits for key in ("gpt-5", "gemini-2.5-flash"))
    assert (gpt5.overflow(272_000, 128_000), gemini.overflow(1_048_576, 65_536)) == (None, None)
    assert gpt5.overflow(272_001, 0) == ("input limit", 272_000, 1)
    assert gpt5.overflow(10, 128_001) == ("output limit", 128_000, 1)
    assert Limits(100).overflow(60, 50) == ("window", 100, 10)


@pytest.mark.parametrize("context", [{}, {"processing": "batch"}, {"service_tier": "flex"}])
def test_tiers_services_and_caches_equal_genai_prices(context):
    prices = tariff(models()["gpt-5.4"], service=tuple(context.items()))
    for sent in (5_000, 300_000):
        usage = Usage(input_tokens=sent, output_tokens=9, cache_read_tokens=2_000)
        expected = calc_price(usage, "gpt-5.4", provider_id="openai", price_context=context)
        assert prices.cost(Call(sent, 9, 2_000, 1)) == expected.total_price


def test_a_typed_price_keeps_the_batch_discount():
    batch = tariff(models()["gpt-4o"], is_batch=True)
    assert batch.edited(Rates(input=4)).rates[:3] == (2, 1.25, 5)


def test_a_service_with_no_listed_price_is_said_to_have_none():
    (remark,) = tariff(models()["qwen3-32b"], is_batch=True).remarks(Call(1, 1))
    assert remark.startswith("No batch price is listed")


@pytest.mark.parametrize(
    ("model", "ttl", "rate"),
    [
        ("claude-sonnet-4-5", "5m", 3.75),
        ("claude-sonnet-4-5", "1h", 6),
        ("claude-haiku-4-5", "1h", 1),
    ],
)
def test_a_marked_prefix_is_written_if_it_is_long_enough(model, ttl, rate):
    marked = {
        "type": "text",
        "text": "a " * 2_000,
        "cache_control": {"type": "ephemeral", "ttl": ttl},
    }
    found = counted({"messages": [say("user", [marked, QUESTION["content"]])]}, model)
    rest = len(counted([QUESTION], model).prompt) - 7
    plain, written = tariff(found.model).rates.input, found.count.tokens - rest
    cost = json.loads("".join(found.json()))["input_cost"]
    assert cost == pytest.approx((written * rate + rest * plain) / 1e6)


def test_each_of_several_replies_is_priced():
    found = counted({"model": "gpt-4", "n": 3, "messages": [QUESTION]})
    assert tariff(found.model).cost(found.call(found.model, 0, 100)) == Decimal("0.018")


def test_the_window_holds_for_each_input_to_embed():
    def fits(inputs):
        found = counted({"model": "text-embedding-3-small", "input": inputs})
        return found.count.tokens, json.loads("".join(found.json()))["fits"]

    assert [fits([" a" * 5_000] * 2), fits([[7] * 9_000, "a"])] == [(10_000, True), (9_001, False)]


def test_prices_are_updated_only_when_asked_and_then_last(newer_prices):
    assert (tariff(models()["gpt-4o"]).rates.input, newer_prices.requests) == (2.5, [])
    assert "with entries up to" in price_source()
    assert price_list.current().dated < date.today()
    assert b"(today)" in tokviz("prices", "--update").stdout
    assert (tariff(models()["gpt-4o"]).rates.input, len(newer_prices.requests)) == (7, 1)
    assert "fetched" in price_source()


@pytest.mark.parametrize(
    "answer", [b"<html>Sign in</html>", b'{"units": {}, "providers": []}', None]
)
def test_a_failed_update_keeps_the_prices(newer_prices, answer):
    price_list.update()
    newer_prices.files["/prices"] = answer or (404, {}, b"")
    with pytest.raises(TokvizError, match="The prices were not updated"):
        price_list.update()
    assert tariff(models()["gpt-4o"]).rates.input == 7


def test_neither_a_guest_nor_an_offline_host_fetches_prices(newer_prices, monkeypatch):
    token = guests.serving.set(True)
    with pytest.raises(TokvizError, match="Only the host"):
        price_list.update()
    guests.serving.reset(token)
    monkeypatch.setenv("TOKVIZ_OFFLINE", "1")
    with pytest.raises(TokvizError, match="offline"):
        price_list.update()
    assert newer_prices.requests == []
