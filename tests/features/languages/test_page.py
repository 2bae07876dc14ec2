import gc
import io
import json
import weakref
from typing import get_args

import openpyxl
import pytest

from tests.sessions import answer, export, run, services
from tests.support import SUBWORD_NAMES
from tokviz import InputError
from tokviz.errors import ExpiredError
from tokviz.features.languages.options import Options, View
from tokviz.features.languages.views import open_study
from tokviz.files.bundles import File
from tokviz.runtime.failures import OfferError
from tokviz.runtime.session import Services, Session
from tokviz.runtime.translations import TRANSLATIONS
from tokviz.runtime.uploads import Visitor
from tokviz.tokenizers.claude_engine import lacks_ctok

TYPED = json.dumps([["English", "ab\ncd"], ["a,b: 1%", "abab\ncdcd"]])
WORKED_BILL = [("view", "bill"), ("model", "gpt-4.1"), ("mix", "eng_Latn:50,hin_Deva:50:3")]


def upload(to, table):
    read = TRANSLATIONS.read([File("t.csv", table)], None)
    return to.uploads.add(TRANSLATIONS.name, read, Visitor("", ""))


def test_it_opens_on_hindi_with_an_example():
    reply = answer("languages")
    assert reply["panel"]["finding"] == "Hindi takes 4.8× the tokens of English under GPT-4"
    assert (reply["focus"], "model-translated" in reply["sample"]) == ("hin_Deva", True)


@pytest.mark.parametrize("view", get_args(View))
def test_every_view_has_a_panel_and_a_table(view):
    assert answer("languages", view=view)["panel"]["finding"]
    assert export("languages", "csv", view=view).count("\n") > 5


def test_the_chart_the_workbook_and_the_report():
    assert export("languages", "chart", view="models").finding.startswith("On ")
    book = openpyxl.load_workbook(io.BytesIO(export("languages", "xlsx")))
    assert book.sheetnames[:3] == ["Premiums", "Bill", "Models"]
    report = json.loads(export("languages", "html", sentence=3))
    assert report["html"].count("<img data-chart") == len(report["charts"]) == 5
    assert "Sentence 3 of 8" in report["html"]


def test_a_link_alone_gives_the_worked_bill():
    linked = Options.from_link([*WORKED_BILL, ("prices", "gpt-4.1:4::16")])
    linked.check()
    assert "costs $9,200 a month" in answer("languages", **dict(linked))["panel"]["finding"]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("languages", "eng_Latn,hindi", "“hindi” is not a FLORES-200 code"),
        ("focus", "hindi", "“hindi” is not a FLORES-200 code"),
        ("model", "gpt-41", "Did you mean gpt-4.1"),
        ("sentence", "0", "a whole number from 1"),
        ("requests", "many", "Requests a month is “many”"),
        ("mix", "eng_Latn:5O", "The share of eng_Latn is “5O”"),
        ("premiums", "gpt-4o:hin_Deva:0", "must be above 0"),
        ("prices", "gpt-4o:2:x", "The cached price of gpt-4o is “x”"),
    ],
)
def test_a_wrong_link_is_refused(name, value, message):
    with pytest.raises(InputError, match=message):
        Options.from_link([(name, value)]).check()


def test_a_label_may_hold_the_separators_of_a_link():
    prices = {"custom": {"input": "2", "output": "8"}}
    options = {"typed": TYPED, "tokenizer": "bytes", "model": "custom", "prices": prices}
    reply = answer("languages", view="bill", mix="a%2Cb%3A 1%25:100", **options)
    assert "costs $4,600 a month" in reply["panel"]["finding"]


def test_a_paused_page_measures_nothing_until_it_goes_on():
    options = {"corpus": upload(services(), b"en,fr\nab,abc\n"), "tokenizer": "bytes"}
    with pytest.raises(OfferError) as offer:
        answer("languages", orders={"paused": True}, **options)
    assert offer.value.answer["offer"]["action"] == "Go on"
    assert answer("languages", **options)["panel"]["finding"].startswith("French takes 1.5×")
    more = answer("languages", view="heat", **options)["more"]
    assert more.startswith(f"Measure {sum(not lacks_ctok(n) for n in SUBWORD_NAMES)} more")


def test_a_study_ends_with_its_upload(monkeypatch):
    own = Services()
    options = Options(corpus=upload(own, b"en,fr\nab,abc\n"))
    study = weakref.ref(run(open_study(options, Session(own))))
    assert run(open_study(options, Session(own))) is study()
    monkeypatch.setattr("tokviz.runtime.uploads.time.monotonic", lambda: float("inf"))
    own.uploads.drop_expired()
    monkeypatch.undo()
    with pytest.raises(ExpiredError, match="translations have expired"):
        run(open_study(options, Session(own)))
    gc.collect()
    assert study() is None
