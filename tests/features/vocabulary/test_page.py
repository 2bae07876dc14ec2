import csv
import io
import json
import zipfile

import pytest
from tokenizers import Tokenizer

from tests.sessions import answer, export, services
from tests.support import need
from tokviz import InputError
from tokviz._limits import MB
from tokviz.errors import ExpiredError
from tokviz.features.vocabulary.domain import CORPUS
from tokviz.features.vocabulary.options import LINK_PARAMETERS, Options
from tokviz.files.bundles import File
from tokviz.runtime.failures import OfferError
from tokviz.runtime.translations import TRANSLATIONS
from tokviz.runtime.uploads import Visitor


def uploaded(kind, name, text):
    upload = kind.read([File(name, text.encode())], None)
    return services().uploads.add(kind.name, upload, Visitor("", ""))


def rows(**options):
    text = export("vocabulary", "csv", **options).removeprefix("\ufeff")
    return list(csv.DictReader(io.StringIO(text)))


def test_a_page_of_a_search_and_its_whole_download():
    options = {"by": "id", "search": "0-249"}
    paging = answer("vocabulary", offset=200, **options)["paging"]
    assert paging == {"first": 200, "stop": 250, "total": 250, "previous": 100}
    assert [int(row["id"]) for row in rows(**options)] == list(range(250))


def test_the_chart_is_downloaded_where_there_are_no_rows():
    options = {"view": "calculator", "entries": "32k"}
    assert export("vocabulary", "chart", **options).finding == "32,000 × 4,096 is 131 M parameters"
    with pytest.raises(InputError, match="no such download"):
        rows(**options)


def test_a_trained_tokenizers_downloads_agree(monkeypatch):
    monkeypatch.setattr("tokviz.features.vocabulary.page._STOCK", ("cl100k_base", "no-such"))
    options = {"view": "train", "size": "300"}
    reply = answer("vocabulary", **options)
    assert reply["product"] == "300 byte-level BPE on the clinical sample"
    assert reply["panel"]["caveats"][-1].endswith("could not be downloaded: no-such.")
    tokenizer = Tokenizer.from_str(export("vocabulary", "json", **options))
    tokens = len(tokenizer.encode(export("vocabulary", "txt", **options)))
    assert int(rows(**options)[0]["tokens"]) == tokens


def test_an_unticked_term_is_in_neither_download():
    need("gpt2")
    options = {"view": "extend", "base": "gpt2", "terms": "estoppel, certiorari"}
    options["untick"] = [" estoppel"]
    assert answer("vocabulary", **options)["product"] == "GPT-2 + 1"
    archive = zipfile.ZipFile(io.BytesIO(export("vocabulary", "zip", **options)))
    assert [row["token"] for row in json.loads(archive.read("new_tokens.json"))] == [" certiorari"]
    assert archive.read("tokenizer.json") == export("vocabulary", "json", **options)


def test_a_mix_of_uploaded_translations_takes_the_languages_that_they_have():
    table = "de,fr\n" + "".join(f"Das Haus {n},La maison {n}\n" for n in range(60))
    handle = uploaded(TRANSLATIONS, "own.csv", table)
    reply = answer("vocabulary", view="mix", translations=handle, mix_size="260", share="0")
    assert reply["panel"]["finding"].startswith("Trained on no French")


def test_long_training_waits_for_the_users_word():
    corpus = uploaded(CORPUS, "big.txt", "".join(f"{n} {'a ' * 400}.\n" for n in range(MB // 600)))
    with pytest.raises(OfferError) as offer:
        answer("vocabulary", view="train", corpus=corpus)
    assert offer.value.answer["offer"]["action"] == "Train"
    with pytest.raises(OfferError) as stopped:
        answer("vocabulary", view="train", corpus=corpus, orders={"paused": True})
    assert not stopped.value.answer["offer"]["agrees"]
    with pytest.raises(ExpiredError, match="or use the sample"):
        answer("vocabulary", view="train", corpus="upload:gone")


@pytest.mark.parametrize(
    ("view", "parameter", "value", "option"),
    [
        ("train", "size", "300", "size"),
        ("mix", "size", "300", "mix_size"),
        ("calculator", "width", "8", "width"),
        ("extend", "width", "8", "row_width"),
        ("tradeoff", "tokenizer", "gpt2", "against"),
    ],
)
def test_a_links_parameter_sets_its_own_views_option(view, parameter, value, option):
    linked = Options.from_link([(parameter, value), ("view", view)])
    assert linked == Options(view=view, search="", **{option: value})


def test_every_link_parameter_belongs_to_a_view():
    of_views = " ".join(LINK_PARAMETERS.values()).split()
    assert {"view", "tokenizer", *of_views} == set(Options.link_parameters())


@pytest.mark.parametrize(
    ("view", "name", "value"),
    [("calculator", "width", "0"), ("train", "size", "9"), ("search", "shortest", "x")],
)
def test_the_page_and_a_link_refuse_alike(view, name, value):
    with pytest.raises(InputError) as on_page:
        answer("vocabulary", view=view, **{name: value})
    with pytest.raises(InputError) as in_link:
        Options.from_link([("view", view), (name, value)]).check()
    assert str(on_page.value) == str(in_link.value)
