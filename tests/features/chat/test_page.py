import asyncio
import json
import pickle
import re

import pytest

from tests.conversations import QUESTION, case, picture, say
from tests.sessions import answer, export, run, services
from tests.support import tokviz
from tokviz import InputError
from tokviz.features.chat import page as chat
from tokviz.features.chat.options import Options
from tokviz.models.chat.template import TemplateLimitError
from tokviz.runtime.failures import failure_for
from tokviz.runtime.session import Orders, Session

REQUEST = json.dumps([{"role": "user", "content": "Hi"}])
ADDRESS = picture("https://example.com/a.png")


def column(**options):
    return answer("chat", **options)["columns"][0]


def priced(model, /, *names, **options):
    text = json.dumps({"model": model, "messages": [QUESTION]})
    return answer("chat", tokenizer=[*names] or ["request"], text=text, view="budget", **options)


def tiles(drawn):
    return re.findall("<dd>(.*?)</dd>", drawn["panel"]["html"])


@pytest.mark.parametrize(
    ("tokenizer", "model", "title", "window", "is_as_named"),
    [
        ("request", "gpt-3.5-turbo-0125", "GPT-3.5 Turbo", 16_385, True),
        ("request", "llama-3.3-70b-versatile", "Llama 3.3 70B on Groq", 131_072, True),
        ("o200k_base", "openai/o4-mini", "o4-mini", 200_000, True),
        ("o200k_base", "ft:gpt-4o-mini:acme::x1", "GPT-4o mini (fine-tuned)", 128_000, True),
        ("cl100k_base", "gpt-4o", "GPT-4", 8_192, False),
        ("gpt-5-nano", "gpt-4o", "GPT-5 nano", 400_000, False),
    ],
)
def test_a_request_is_priced_as_its_model_or_says_that_it_is_not(
    tokenizer, model, title, window, is_as_named
):
    (drawn,) = priced(model, tokenizer)["columns"]
    assert (drawn["title"], drawn["form"]["listed"]["window"]) == (title, window)
    assert (not drawn["panel"]["caveats"]) == is_as_named


def test_each_column_is_priced_as_the_model_that_was_picked():
    mini, full = priced("gpt-4o", "gpt-4o-mini", "gpt-4.1", reserve="100", calls="1m")["columns"]
    # 14 tokens in and 100 out, at $0.15 and $0.60, and at $2 and $8.
    assert [tiles(mini)[-1], tiles(full)[-1]] == ["about $62.10", "about $828"]


def test_a_link_of_an_earlier_release_keeps_its_model_and_prices():
    linked = {"model": ["gpt-5-nano", "custom:llama3"], "input": ["", "1"], "output": ["", "2"]}
    nano, own = priced("", "o200k_base", "llama3", reserve="100", calls="1m", **linked)["columns"]
    assert (nano["title"], tiles(nano)[-1]) == ("GPT-5 nano", "about $40.65")
    assert (own["title"], tiles(own)[-1]) == ("Llama 3", "$218")


def test_an_unknown_model_is_an_error_unless_a_tokenizer_is_chosen():
    unknown, chosen = priced("gpt-5-nanno", "request", "llama3")["columns"]
    assert "Did you mean gpt-5-nano" in unknown["error"]
    assert "fits" in chosen["panel"]["finding"]


def test_a_request_with_an_uncounted_part_is_never_said_to_fit():
    for text in (case("responses-stored"), json.dumps({"model": "gpt-5", "messages": [ADDRESS]})):
        panel = column(text=text, view="budget")["panel"]
        assert not re.search(r"\bfits?\b", panel["finding"] + panel["basis"])
        assert json.loads(export("chat", "json", text=text))["fits"] is None


def test_an_address_gives_a_range_until_its_size_is_typed():
    text = json.dumps({"model": "gpt-4o", "messages": [ADDRESS]})
    replies = [answer("chat", text=text, image=[size]) for size in ("", "10", "1024 × 768")]
    findings = [each["columns"][0]["panel"]["finding"].partition(" (")[0] for each in replies]
    assert findings == ["262 to 1,452 tokens", "262 to 1,452 tokens", "about 772 tokens"]
    assert [bool(each["sizeProblem"]) for each in replies] == [False, True, False]


def test_input_and_output_have_limits_of_their_own():
    long = json.dumps({"model": "gpt-5", "messages": [say("user", " a" * 280_000)]})
    panel = column(text=long, view="budget")["panel"]
    assert panel["finding"] == "about 8,006 tokens over the input limit of 272,000"
    (drawn,) = priced("gpt-4o", reserve="20,000")["columns"]
    assert drawn["panel"]["finding"] == "the reply is 3,616 tokens over the output limit of 16,384"


def test_cache_hits_and_batches_are_priced():
    def prompt_cost(words, **options):
        text = json.dumps({"model": "gpt-4.1", "messages": [say("system", " a" * words), QUESTION]})
        return tiles(column(text=text, view="budget", reserve="0", calls="1m", **options))[-1]

    # The first 2,007 of 2,018 tokens cost $0.50 a million, and the rest $2.
    assert [prompt_cost(2_000), prompt_cost(2_000, hits="100")] == ["about $4,036", "about $1,026"]
    assert prompt_cost(900, hits="100") == prompt_cost(900)
    assert prompt_cost(2_000, batch=True) == "about $2,018"


@pytest.mark.parametrize(("reserve", "is_over"), [("10%", False), ("100%", True), ("995", True)])
def test_prompt_warns_of_an_overflow_wherever_budget_shows_one(reserve, is_over):
    options = {
        "text": REQUEST,
        "tokenizer": ["llama3"],
        "reserve": reserve,
        "model": ["custom:llama3"],
    }
    prompt = column(**options, prices={"custom:llama3": {"window": "1000"}})["panel"]
    budget = column(**options, window=["1000"], view="budget")["panel"]
    assert ("over the window" in "".join(prompt["caveats"])) == is_over
    assert ("over" in budget["finding"]) == is_over


def test_broken_json_says_where_even_from_a_worker():
    with pytest.raises(InputError) as raised:
        answer("chat", text='[\n{"role": "user" "content": "Hi"}]')
    failure = failure_for(pickle.loads(pickle.dumps(raised.value)))
    assert failure == {"error": str(raised.value), "code": "json", "line": 2, "column": 17}


@pytest.mark.parametrize(
    ("name", "value"), [("calls", "1.5"), ("hits", "120"), ("reserve", "some"), ("reserve", "101%")]
)
def test_the_page_and_a_link_refuse_alike(name, value):
    with pytest.raises(InputError) as in_link:
        Options.from_link([(name, value)]).check()
    assert column(view="budget", **{name: value})["error"] == str(in_link.value)


def test_the_downloads_are_what_the_command_prints():
    printed = tokviz("chat", "-t", "llama3", "--json", stdin=REQUEST.encode()).stdout.decode()
    assert export("chat", "json", text=REQUEST) == printed
    assert export("chat", "txt", text=REQUEST) == json.loads(printed)["prompt"]


def test_a_stopped_template_runs_again_only_when_asked_to(monkeypatch):
    runs, memory = [], {}

    def stopped(tokenizer, lender, options, selection, on_proxies):
        runs.append(options.text)
        loop.call_soon_threadsafe(overtaken.cancel)
        raise TemplateLimitError("The template was stopped.")

    def asking(text, **orders):
        options = Options(text=text, template="pasted", jinja="x")
        return chat.answer(options, Session(services(), Orders(**orders), memory))

    async def type_on():
        nonlocal loop, overtaken
        loop, overtaken = asyncio.get_running_loop(), asyncio.create_task(asking(REQUEST))
        await asyncio.wait([overtaken])
        assert overtaken.cancelled()
        return await asking(REQUEST + " ")

    loop = overtaken = None
    monkeypatch.setattr(chat, "drawn_column", stopped)
    assert run(type_on())["columns"][0]["canRetry"]
    assert runs == [REQUEST]
    run(asking(REQUEST, retry=True))
    assert runs == [REQUEST, REQUEST]
