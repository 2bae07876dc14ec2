import csv

import pytest

from tests.live import WINDOW
from tests.sessions import answer, export, run, services
from tokviz import InputError
from tokviz._limits import MAX_COMPARED
from tokviz.features.compare.options import Options

ROWS = {"tokenizer": ["words", "characters"], "text": "ab cd"}
VERSIONS = {"tokenizer": ["words"], "versions": True, "text": "a b c\nd", "revised": "a\nd"}


def table(**options):
    text = export("compare", "csv", **options).removeprefix("\ufeff")
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(autouse=True)
def loaded():
    for name in ROWS["tokenizer"]:
        run(services().tokenizers.get(name))


def test_the_baseline_is_named_and_is_otherwise_the_first_row():
    for baseline, marks in (("characters", [False, True]), ("gpt2", [True, False])):
        rows = answer("compare", **ROWS, baseline=baseline)["rows"]
        assert [row["isBaseline"] for row in rows] == marks


def test_a_failed_row_holds_up_no_other_and_is_loaded_again_only_when_asked():
    options = {"tokenizer": ["nope", "characters"], "memory": {}}
    answer("compare", text="a", **options)
    while (rows := answer("compare", text="abc", **options)["rows"])[0]["progress"]:
        pass
    assert "no tokenizer called" in rows[0]["error"]
    assert rows[1]["figures"][:2] == ["3", "baseline"]
    assert answer("compare", text="abcd", **options)["rows"][0]["error"]
    again = answer("compare", text="abcd", orders={"retry": True}, **options)["rows"][0]
    assert again["progress"] or again["error"] is not rows[0]["error"]


def test_the_lines_of_two_versions_follow_the_caret_of_either():
    window = WINDOW | {"view": "savings"}
    for in_revised, line in ((False, 0), (True, 1)):
        reply = answer(
            "compare", **VERSIONS, caret=2, caret_in_revised=in_revised, windows=[window]
        )
        assert reply["windows"][0]["token"] == line


def test_the_downloads_of_both_modes_hold_what_the_page_shows():
    rows, versions = answer("compare", **ROWS), answer("compare", **VERSIONS)
    assert [row["tokens"] for row in table(**ROWS)] == [row["figures"][0] for row in rows["rows"]]
    saved = sum(int(line["saved"]) for line in table(**VERSIONS))
    assert saved == versions["before"] - versions["after"] > 0
    assert rows["finding"] in export("compare", "html", **ROWS)
    assert versions["finding"] in export("compare", "html", **VERSIONS)


def test_a_links_baseline_must_be_one_of_its_rows():
    rows = [("tokenizer", "words"), ("tokenizer", "gpt2")]
    Options.from_link([*rows, ("baseline", "GPT-2")]).check()
    with pytest.raises(InputError, match="baseline cannot be"):
        Options.from_link([*rows, ("baseline", "bytes")]).check()
    assert len(Options.from_link(rows * MAX_COMPARED).tokenizer) == MAX_COMPARED
