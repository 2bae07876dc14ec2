import asyncio
import json
import pickle

import pytest

from tests.conversations import QUESTION
from tests.sessions import answer, export, run, services
from tests.support import tokviz
from tokviz import InputError
from tokviz.features.chat import page as chat
from tokviz.features.chat.options import Options
from tokviz.models.chat.template import TemplateLimitError
from tokviz.runtime.failures import failure_for
from tokviz.runtime.session import Orders, Session

REQUEST = json.dumps([{"role": "user", "content": "Hi"}])


def column(**options):
    return answer("chat", **options)["columns"][0]


def priced(tokenizer, model):
    text = json.dumps({"model": model, "messages": [QUESTION]})
    return column(tokenizer=[tokenizer], text=text, view="budget")


@pytest.mark.parametrize(
    ("tokenizer", "model", "window", "is_as_named"),
    [
        ("cl100k_base", "gpt-3.5-turbo-0125", 16_385, True),
        ("o200k_base", "openai/o4-mini", 200_000, True),
        ("o200k_base", "ft:gpt-4o-mini-2024-07-18:acme::x1", 128_000, True),
        ("o200k_base", "ft:gpt-4o-mini:acme::x1", 128_000, False),
        ("cl100k_base", "gpt-4o", 8_192, False),
    ],
)
def test_a_request_is_priced_as_its_model_or_says_that_it_is_not(
    tokenizer, model, window, is_as_named
):
    drawn = priced(tokenizer, model)
    assert drawn["form"]["listed"]["window"] == window
    assert (not drawn["panel"]["caveats"]) == is_as_named


def test_a_fine_tune_has_its_own_prices():
    tuned, base = (
        priced("o200k_base", model)["form"]["listed"]["input"]
        for model in ("ft:gpt-4o-mini-2024-07-18:acme::x1", "gpt-4o-mini")
    )
    assert tuned == 2 * base


@pytest.mark.parametrize(("reserve", "is_over"), [("10%", False), ("100%", True), ("995", True)])
def test_prompt_warns_of_an_overflow_wherever_budget_shows_one(reserve, is_over):
    options = {"text": REQUEST, "reserve": reserve, "model": ["custom:llama3"]}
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
    ("name", "value"), [("calls", "1.5"), ("reserve", "some"), ("reserve", "101%")]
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

    def stopped(tokenizer, lender, options, place):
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
