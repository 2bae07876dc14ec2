import csv
import io

import pytest

from tests.support import split
from tokviz._wording import percent, rounded
from tokviz.features.compare import comparison
from tokviz.features.compare.comparison import Row, caveat, encode_speeds, finding, measured
from tokviz.tokenizers.summary import summarize


def rows_for(text, *names):
    splits = [split(name, text) for name in names]
    return [Row(s.engine.name, s.engine.name, measured(s, summarize(s))) for s in splits]


def test_the_figures_of_a_row():
    baseline, row = rows_for("tokenization 🦊", "cl100k_base", "bert-base-uncased")
    assert comparison.figures(baseline, baseline) == [
        "5",
        "baseline",
        "2.80",
        "2.50",
        "0%",
        "Exact",
    ]
    assert comparison.figures(row, baseline) == ["3", "−2 (−40%)", "4.67", "1.50", "7.7%", "Lossy"]


@pytest.mark.parametrize(
    ("name", "text", "tokens", "share"),
    [
        ("t5-small", "日本語 ok", 1, 3 / 5),
        ("t5-small", "a½", 1, 1 / 2),
        ("bert-base-uncased", "🦊🦊🦊\u3000a", 1, 3 / 4),
        ("mistral-v1", "🦊", 0, 0),
    ],
)
def test_the_unknown_share_counts_characters(name, text, tokens, share):
    (row,) = rows_for(text, name)
    assert (row.result.unknown_tokens, row.result.unknown_share) == (tokens, share)


def test_a_tokenizer_that_loses_the_text_does_not_win():
    rows = rows_for("今天早上我在图书馆读书。", "gpt2", "t5-small", "cl100k_base")
    assert len(rows[1].result.split) == 2
    assert finding(rows, rows[0]).startswith("cl100k_base takes")
    assert finding(rows, rows[1]) is None
    assert "unknown to t5-small (100%)" in caveat(rows)
    assert [row.result.tokens_per_word for row in rows] == [None] * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("abcd", "characters takes 4.0× the tokens of words"),
        ("a b", "characters takes 50% more tokens than words"),
        ("a", "characters takes as many tokens as words"),
        ("", None),
    ],
)
def test_the_finding(text, expected):
    rows = rows_for(text, "words", "characters")
    assert finding(rows, rows[0]) == expected


def test_nor_does_one_that_drops_the_indents():
    rows = rows_for("def f():\n        return 1", "gpt2", "bert-base-uncased")
    assert finding(rows, rows[0]) is None
    assert caveat(rows).startswith("bert-base-uncased drops indents")
    assert caveat(rows_for("One line.\nAnother line.", "gpt2", "bert-base-uncased")) == ""


def test_halves_round_up_as_in_the_browser():
    assert [rounded(21 / 8, 2), rounded(5_000, 2), percent(0.225)] == ["2.63", "5,000.00", "23%"]


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = [0, 0.00001, 0.0234, 0.18, 0.996, 0.99999, 1, 12.5]
    assert list(map(percent, shares)) == [
        "0%",
        "<0.1%",
        "2.3%",
        "18%",
        "99.6%",
        ">99.9%",
        "100%",
        "1,250%",
    ]


def test_the_csv_keeps_a_failed_row_and_runs_no_formula():
    rows = [*rows_for("a b", "words", "bytes"), Row("=evil()", "", error="No such file.")]
    content = comparison.table_csv(rows, rows[1], encode_speeds(rows))
    first, _, failed = csv.DictReader(io.StringIO(content.removeprefix("\ufeff")))
    assert float(first.pop("bytes_per_second")) > 0
    assert ",".join(first.values()) == "words,2,bytes,-1,-0.333333,1.5,1,0,0,true,"
    assert (failed["tokenizer"], failed["tokens"], failed["error"]) == (
        "'=evil()",
        "",
        "No such file.",
    )
