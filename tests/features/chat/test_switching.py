import csv
import io
import json
from decimal import Decimal

import pytest

from tests.conversations import SYSTEM, TOOL, TOOL_TURNS, case, counted, image_url, picture, say
from tests.sessions import answer, export
from tests.support import need
from tokviz.models.ranking import candidates
from tokviz.runtime.session import _FailedTokenizers


@pytest.fixture(autouse=True)
def every_tokenizer():
    for model in candidates():
        need(model.tokenizers[0])


def ranking(body, **options):
    text = body if isinstance(body, str) else json.dumps(body)
    table = export("chat", "csv", text=text, **options).removeprefix("\ufeff")
    return {row["model"]: row for row in csv.DictReader(io.StringIO(table))}


def panel(body, **options):
    return answer("chat", text=json.dumps(body), view="switch", **options)["columns"][0]["panel"]


def test_every_model_is_ranked_by_its_own_count():
    body = {"model": "gpt-4o", "messages": TOOL_TURNS, "tools": [TOOL]}
    rows = ranking(body, calls="1m", reserve="0")
    assert len(rows) == len(candidates())
    for name, row in rows.items():
        count = counted(body, name).count
        assert (int(row["input_tokens"]), row["certainty"]) == (count.tokens, count.certainty)
        assert Decimal(row["cost_low"]) == count.least * Decimal(row["input_price"])
    costs = [Decimal(row["cost"]) for row in rows.values() if row["rank"]]
    assert (costs, len(costs) > 50) == (sorted(costs), True)
    now, claude = rows["gpt-4o"], rows["claude-opus-4-7"]
    more = int(claude["input_tokens"]) - int(now["input_tokens"])
    # Its input costs $5 a million, and GPT-4o's $2.50.
    assert Decimal(claude["change_from_tokens"]) == more * 5
    assert Decimal(claude["change_from_price"]) == int(now["input_tokens"]) * Decimal("2.5")
    assert Decimal(claude["change"]) == Decimal(claude["cost"]) - Decimal(now["cost"])


def test_a_reply_is_as_long_as_each_model_would_count_it():
    hindi = "नमस्ते, आप कैसे हैं? " * 20
    english, own = (
        ranking({"model": "gpt-4o", "max_tokens": 1_000, "messages": [say("user", text)]})
        for text in ("Hi", hindi)
    )
    assert english["gpt-4o"]["output_tokens"] == own["gpt-4.1"]["output_tokens"] == "1000"
    assert 1_300 < int(english["claude-opus-5"]["output_tokens"]) < 1_700
    assert int(own["gpt-4"]["output_tokens"]) > 2_000


def test_a_model_that_does_not_fit_or_lacks_a_part_is_marked_and_never_the_cheapest():
    body = {"model": "gpt-4o", "messages": [say("user", " a" * 9_000), picture(image_url(9, 9))]}
    rows = ranking(body)
    assert (rows["gpt-4"]["fits"], rows["gpt-4o"]["fits"], rows["gpt-4"]["rank"]) == (
        "false",
        "true",
        "",
    )
    llama = rows["llama-3.1-8b-instant"]
    assert (llama["certainty"], llama["fits"], llama["rank"]) == ("at least", "", "")
    drawn = panel(body)
    assert next(iter(rows.values()))["title"] in drawn["finding"]
    assert "Does not fit: over the window of 8,192." in drawn["html"]


def test_what_no_model_counts_makes_every_row_at_least():
    rows = ranking(case("responses-stored")).values()
    assert {(row["certainty"], row["fits"]) for row in rows} == {("at least", "")}


def test_embeddings_are_ranked_among_models_that_embed():
    assert all("embedding" in name for name in ranking(case("embeddings")))


def test_the_current_row_is_the_budgets_figure():
    body = {
        "model": "claude-sonnet-4-5",
        "messages": [say("system", "a " * 3_000), *TOOL_TURNS[1:]],
    }
    options = {"hits": "80", "batch": True, "prices": {"claude-sonnet-4.5": {"input": "2"}}}
    cost = panel(body, **options)["finding"].partition("cost ")[2].partition(". ")[0]
    budget = answer("chat", text=json.dumps(body), view="budget", **options)["columns"][0]
    assert f"<dd>{cost}</dd>" in budget["panel"]["html"]


def test_a_tokenizer_that_cannot_be_had_leaves_its_models_named(monkeypatch):
    monkeypatch.setattr("tokviz.runtime.session.Session.loaded", lambda session, name: None)
    memory = {_FailedTokenizers: _FailedTokenizers(qwen3="It is offline.")}
    reply = answer("chat", text=json.dumps([SYSTEM, *TOOL_TURNS[1:]]), view="switch", memory=memory)
    (column,) = reply["columns"]
    assert column["panel"]["caveats"][-1] == "Not ranked: Qwen3 32B on Groq. It is offline."
    assert column["canRetry"]


def test_a_second_model_is_ranked_and_leads_the_finding():
    body = {"model": "gpt-4o", "n": 2, "max_tokens": 4_096, "messages": [say("user", "Hi")]}
    options = {"tokenizer": ["request", "claude-3-haiku-20240307"]}
    assert ". Claude Haiku 3 would cost about $" in panel(body, **options)["finding"]
    # Its reply would be longer than 4,096 tokens, but the request asks for no more than that.
    rows = ranking(body, **options)
    assert (rows["claude-3-haiku"]["fits"], rows["gpt-4o"]["output_tokens"]) == ("true", "8192")
