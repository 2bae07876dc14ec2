import csv
import json

import pytest

from tests.live import WINDOW
from tests.sessions import answer, export, run, services
from tests.support import split
from tokviz import InputError
from tokviz.features.explore.options import Options
from tokviz.features.explore.page import page
from tokviz.runtime.session import Session

TEXT = "a fox 🦊"
IDS = split("cl100k_base", TEXT).spans.ids.tolist()


def look_up(memory, name, **request):
    kind = page.look_ups[name]
    return run(kind.answer(kind.request(**request), Session(services(), memory=memory)))


def test_the_caret_is_counted_in_utf16_units():
    reply = answer("explore", text="🦊 a b", caret=4, windows=[WINDOW])
    assert reply["caretToken"] == reply["windows"][0]["token"] == reply["counts"]["tokens"] - 2


def test_a_text_typed_after_pasted_ids_is_encoded_afresh():
    memory = {}
    letters = answer("explore", memory=memory, ids="71 68 75 75 78")["counts"]
    assert (letters["tokens"], letters["characters"]) == (5, 5)
    with pytest.raises(InputError, match="were pasted"):
        look_up(memory, "explain", why="word")
    assert answer("explore", memory=memory, text="hello")["counts"]["tokens"] == 1


def test_look_ups_are_about_the_last_answer():
    memory = {}
    answer("explore", memory=memory, text=TEXT)
    assert look_up(memory, "inspect", token=1)["byte"] == TEXT.index("fox")
    assert look_up(memory, "inspect", token=len(IDS)) is None
    assert look_up(memory, "explain", why="pipeline", byte=3)["token"] == 1
    assert look_up(memory, "window", **WINDOW)["length"] == len(TEXT.encode())


def test_each_download_holds_the_split():
    def download(format, **options):
        return "".join(export("explore", format, **options))

    rows = csv.DictReader(download("csv", text=TEXT).removeprefix("\ufeff").splitlines())
    assert [int(row["id"]) for row in rows] == json.loads(download("ids", text=TEXT)) == IDS
    assert [token["id"] for token in json.loads(download("json", text=TEXT))["tokens"]] == IDS
    assert download("text", ids=str(IDS)) == TEXT
    assert download("html", text=TEXT) != download("html", text=TEXT, whitespace=True)


@pytest.mark.parametrize(
    ("pair", "message"),
    [(("ids", "1 x"), "not a token id"), (("token", "0"), "from 1"), (("why", "words"), "word?")],
)
def test_a_wrong_link_is_refused(pair, message):
    with pytest.raises(InputError, match=message):
        Options.from_link([pair]).check()
