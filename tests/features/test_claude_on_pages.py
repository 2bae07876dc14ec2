"""Each page gives Claude's count with its caveat, and nothing that rests on ids or boundaries."""

import csv
import io
import json
import re
import sys
from unittest import mock

import pytest

import tokviz
from benchmarks.sample import prose
from tests.sessions import answer, export, run, services
from tests.support import engine, need_ctok
from tokviz import InputError, TokenizerError
from tokviz.cli.main import main
from tokviz.features import pages
from tokviz.features.languages.study import Study
from tokviz.features.languages.views import measure
from tokviz.features.lessons.questions import Count, Lossless, Pieces
from tokviz.models.weights import picker_rows
from tokviz.runtime import terminal
from tokviz.runtime.session import Session
from tokviz.runtime.splitting import split_typed
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.claude_engine import NOT_INSTALLED
from tokviz.translations.own_text import from_typed

CLAUDE = "claude-v4.7"
CAVEAT = catalogue.entries()[CLAUDE].caveat
TEXT = "Hello, tokenizers of 2024!\n\n"
BOXES = [["English", "The cat sleeps."], ["German", "Die Katze schläft."]]


def counted(text):
    return need_ctok().token_count(text, "4.7") - 11


@pytest.fixture
def command(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "mute_native_libraries", lambda: None)
    return lambda *arguments: (main([*map(str, arguments)]), *capsys.readouterr())


@pytest.fixture
def without_ctok(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctok", None)


def test_explore_shows_the_count_and_no_id():
    expected, memory = counted(TEXT), {}
    windows = [{"view": view, "above": 9, "below": 9, "columns": 60} for view in ("ids", "table")]
    reply = answer("explore", memory=memory, tokenizer=CLAUDE, text=TEXT, windows=windows)
    assert (reply["counts"]["tokens"], reply["hasIds"]) == (expected, False)
    assert reply["hints"] == [{"topic": "caveat", "message": CAVEAT}]
    assert reply["roundTrip"]["lossless"] is None

    def look_up(name, **request):
        declared = pages()["explore"].look_ups[name]
        return run(declared.answer(declared.request(**request), Session(services(), memory=memory)))

    html = export("explore", "html", tokenizer=CLAUDE, text=TEXT)
    assert CAVEAT in html
    assert "<h2>Ids" not in html
    shown = json.dumps([reply["windows"], look_up("inspect", token=1), html.partition("<body")[2]])
    numbers = engine(CLAUDE).encode_many([TEXT])[0].tolist()
    assert not [n for n in numbers if n > 100 and re.search(rf"\b{n}\b", shown)]
    for why in ("word", "pipeline", "stream"):
        with pytest.raises(InputError, match="no steps to show"):
            look_up("explain", why=why)
    with pytest.raises(InputError, match="no token ids, so there is nothing to decode"):
        answer("explore", tokenizer=CLAUDE, ids="1 2")
    with pytest.raises(InputError, match="no token ids"):
        export("explore", "ids", tokenizer=CLAUDE, text=TEXT)


def test_only_a_long_new_text_goes_to_a_worker():
    need_ctok()
    session, text = Session(services()), prose(30_000)
    tokenizer = run(session.tokenizer(CLAUDE))
    with mock.patch.object(Session, "run", autospec=True, side_effect=Session.run) as in_worker:
        first, _ = run(split_typed(session, tokenizer, text))
        edited, _ = run(split_typed(session, tokenizer, text + " more", earlier=first))
    assert (in_worker.call_count, len(edited)) == (1, counted(text + " more"))


def test_compare_has_its_count_but_no_aligned_row():
    expected, options = counted(TEXT), {"tokenizer": ["cl100k_base", CLAUDE], "text": TEXT}
    table = export("compare", "csv", **options)
    other, own = csv.DictReader(io.StringIO(table))
    assert (own["tokens"], own["lossless"], own["bytes_per_second"]) == (str(expected), "", "")
    assert (other["caveat"], own["caveat"]) == ("", CAVEAT)
    reply = answer("compare", **options)
    assert [row["isAligned"] for row in reply["rows"]] == [True, False]
    assert not reply["rows"][1]["understated"]
    assert CAVEAT in reply["caveat"]
    assert "tv-differs" not in export("compare", "html", **options).partition("<body")[2]
    assert answer("compare", tokenizer=[CLAUDE], versions=True, revised="Hi")["caveat"] == CAVEAT


@pytest.mark.parametrize("view", ["split", "map", "years", "length", "arithmetic", "formats"])
def test_numbers_draws_no_boundary(view):
    need_ctok()
    panel = answer("numbers", tokenizer=[CLAUDE], view=view, to="1,100", colour="pattern")["panel"]
    assert panel["caveats"][-1] == CAVEAT
    assert not re.search(r"tv-t |tv-mismatch|\d[|+]\d|groups of|<em>✕", json.dumps(panel))
    assert not panel["finding"].startswith("No token ")


def test_numbers_counts_the_tokens_of_digits_in_a_worker(monkeypatch):
    need_ctok()
    monkeypatch.setattr("tokviz.features.numbers.page._CTOK_THREAD_INTEGERS", 0)
    table = export("numbers", "csv", tokenizer=[CLAUDE], view="map", to="1,100")
    rows = list(csv.DictReader(io.StringIO(table)))
    # A message that opens with a digit has one more token, which holds none.
    assert [int(row["digit_tokens"]) + 1 for row in rows] == [counted(str(n)) for n in range(1101)]
    assert {row["split"] for row in rows} == {""}


@pytest.mark.parametrize("by", ["tokens", "sentences"])
def test_each_chunk_has_ctoks_count_and_fits(by):
    need_ctok()
    text = prose(1_200) + "\r\n\r\n日本語のテキスト。 12 345 NASA 🦊\n\n\n"
    options = {"tokenizer": CLAUDE, "text": text, "size": "16", "overlap": "0", "by": by}
    chunks = [*map(json.loads, "".join(export("chunks", "jsonl", **options)).splitlines())]
    assert "".join(chunk["text"] for chunk in chunks) == text
    assert all(chunk["count"] == counted(chunk["text"]) <= 16 for chunk in chunks)
    assert CAVEAT in answer("chunks", **options)["panel"]["caveats"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokenizer": CLAUDE}, "nothing to browse"),
        ({"view": "overlap", "other": CLAUDE}, "nothing to browse"),
        ({"view": "extend", "base": CLAUDE}, "cannot be extended"),
        ({"view": "vectors", "model": CLAUDE}, "no embeddings"),
    ],
)
def test_vocabulary_says_what_cannot_be_done(options, message):
    need_ctok()
    with pytest.raises(InputError, match=message):
        answer("vocabulary", **options)


def test_only_a_small_open_model_is_offered_for_its_embeddings():
    new = {"qwen3", "deepseek-v3", "gemma4", "claude-v3", CLAUDE}
    assert new & {row["key"] for row in picker_rows()} == {"qwen3"}


def test_a_lesson_may_ask_only_for_the_count():
    fields, engines = {"ask": "?", "tokenizer": CLAUDE, "text": TEXT}, {CLAUDE: engine(CLAUDE)}
    found = Count(kind="count", **fields).answer(engines)
    assert (found.key.value, "|" in found.working) == (counted(TEXT), False)
    for question in (Pieces(kind="pieces", **fields), Lossless(kind="lossless", **fields)):
        with pytest.raises(InputError, match="only its count can be asked for"):
            question.answer(engines)


def test_the_python_api_has_no_ids():
    expected, claude = counted(TEXT), tokviz.load(CLAUDE)
    result = claude.tokenize(TEXT)
    assert (claude.has_ids, claude.vocab_size, claude.caveat) == (False, None, CAVEAT)
    assert (result.count, len(result.pieces), result.lossless) == (expected, expected, None)
    assert {t.id for t in result.tokens} == {t["id"] for t in result.to_dict()["tokens"]} == {None}
    assert result.to_dataframe()["id"].isna().all()
    for call in (lambda: result.ids, lambda: claude.decode([1])):
        with pytest.raises(InputError, match="no token ids"):
            call()


def test_each_command_gives_the_caveat(command, tmp_path):
    expected = counted(TEXT)
    (path := tmp_path / "text.txt").write_bytes(TEXT.encode())
    printed = json.loads(command("encode", "-t", CLAUDE, "--json", path)[1])
    assert (printed["count"], printed["caveat"]) == (expected, CAVEAT)
    assert CAVEAT in command("encode", "-t", CLAUDE, path)[1]
    assert CAVEAT in command("encode", "-t", CLAUDE, "-t", "claude-v3", path)[1]
    assert CAVEAT in command("chunk", "-t", CLAUDE, "--size", 9, path)[2]


def test_without_ctok_the_shipped_figures_stay(without_ctok, command):
    assert CAVEAT in answer("languages", tokenizer=CLAUDE, view="table")["panel"]["caveats"]
    status, table, remarks = command("languages", "-t", CLAUDE, "--languages", "German")
    assert (status, "deu_Latn" in table, CAVEAT in remarks) == (0, True, True)
    status, table, _ = command("list")
    assert (status, table.count("no ctok"), NOT_INSTALLED in table) == (0, 2, True)


def test_without_ctok_the_heat_map_of_own_text_leaves_claude_out(without_ctok, monkeypatch):
    names = ["cl100k_base", CLAUDE, "bytes"]
    monkeypatch.setattr("tokviz.features.languages.views.shipped_tokenizers", lambda: names)
    reply = answer("languages", orders={"in_full": True}, typed=json.dumps(BOXES), view="heat")
    assert len(reply["panel"]["chart"]["data"][0]["z"][0]) == 2
    assert (reply["panel"]["caveats"], "more" in reply) == ([NOT_INSTALLED], False)


def test_a_tokenizer_that_cannot_be_had_holds_up_no_other():
    study = Study(from_typed(BOXES))
    with pytest.raises(TokenizerError, match="no tokenizer called"):
        run(measure(study, ["missing", "bytes"], Session(services())))
    assert study.has("bytes")
