from itertools import accumulate, pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support import engine, flores_sentences, split, texts
from tokviz import InputError
from tokviz.features.chunks.cutting import (
    Plan,
    chunk_text,
    piece_counts,
    sample_trials,
    special_count,
)

ENGINES = [
    "cl100k_base",
    "llama3",
    "mistral-v1",
    "bert-base-uncased",
    "xlm-roberta-base",
    "bytes",
    "treebank",
]
UNITS = ["tokens", "sentences", "paragraphs"]


def cut(text, *plan, name="cl100k_base"):
    whole, chunks = chunk_text(engine(name), text, Plan(*plan))
    return [whole.data[chunk.start : chunk.end].decode() for chunk in chunks]


def assert_promises(name, text, plan):
    def size(piece):
        return len(split(name, piece, add_special=True))

    try:
        whole, chunks = chunk_text(engine(name), text, plan)
    except InputError:
        assert plan.size <= special_count(engine(name)) or any(size(c) > plan.size for c in text)
        return
    data = whole.data
    assert not text or (chunks[0].start, chunks[-1].end) == (0, len(data))
    for chunk in chunks:
        assert size(data[chunk.start : chunk.end].decode()) == chunk.tokens <= plan.size
    for earlier, later in pairwise(chunks):
        assert earlier.start < later.start <= earlier.end < later.end
        assert len(split(name, data[later.start : earlier.end].decode())) <= plan.overlap
    cuts = {edge for chunk in chunks for edge in chunk[:2]}
    edges = accumulate((len(each.encode()) for each in regex.findall(r"\X", text)), initial=0)
    for start, end in pairwise(edges):
        if not cuts.isdisjoint(range(start + 1, end)):
            assert size(data[start:end].decode()) > plan.size


@pytest.mark.parametrize("name", ENGINES)
@given(
    st.lists(texts, max_size=4).map(". A".join),
    st.integers(1, 24),
    st.floats(0, 0.99),
    st.sampled_from(UNITS),
)
def test_the_promises_hold_on_any_text(name, text, size, share, unit):
    assert_promises(name, text, Plan(size, int(size * share), unit))


@pytest.mark.parametrize(("name", "unit"), [*zip(ENGINES, UNITS * 2, strict=False)])
def test_the_promises_hold_in_204_languages(name, unit):
    text = "\n\n".join(lines[0] for lines in flores_sentences(1).values())
    assert_promises(name, text, Plan(48, 8, unit))


def test_token_cuts_fill_the_budget_and_overlap_as_asked():
    assert cut("a b c d e f g", 3) == ["a b c", " d e f", " g"]
    assert cut("a b c d e f g", 3, 1) == ["a b c", " c d e", " e f g"]
    assert cut("a b c d", 4, name="bert-base-uncased") == ["a b ", "c d"]
    assert cut("", 3) == []


def test_sentences_and_paragraphs_stay_whole():
    text = "Dr. Lee paid 3.50 today. It was e.g. fine! Was it?\r\n\r\nयह एक है। 第一句。第二句。"
    assert cut(text, 12, 0, "sentences") == [
        "Dr. Lee paid 3.50 today. ",
        "It was e.g. fine! Was it?\r\n\r\n",
        "यह एक है। ",
        "第一句。第二句。",
    ]
    assert cut(text, 28, 0, "paragraphs")[0].endswith("it?\r\n\r\n")
    assert cut("One two. Three four. Five six. Go.", 7, 4, "sentences") == [
        "One two. Three four. ",
        "Three four. Five six. ",
        "Five six. Go.",
    ]


def test_a_heading_stays_with_a_paragraph_that_is_cut_anyway():
    assert cut("Title\n\n" + "Some words here. " * 9, 20, 0, "paragraphs")[0].startswith(
        "Title\n\nSome"
    )


def test_a_grapheme_is_broken_only_when_it_cannot_fit():
    assert cut("👩‍🔬👩‍🔬", 9) == ["👩‍🔬"] * 2
    assert cut("👩‍🔬", 3) == ["👩", "\u200d", "🔬"]
    assert len(cut("e" + "\u0301" * 10_000, 500)) > 1


@pytest.mark.parametrize(
    ("name", "text", "plan", "message"),
    [
        ("cl100k_base", "a", (8, 8), r"overlap \(8\) must be below the size \(8\)"),
        ("cl100k_base", "a", (0,), "at least 1"),
        ("cl100k_base", "a 🦊", (2,), "too small for one character: “🦊” .* takes 3 tokens"),
        ("bert-base-uncased", "a", (2,), "adds 2 special tokens"),
        ("cl100k_base", "a " * 100_000, (1_000, 999), "smaller overlap"),
    ],
    ids=range(5),
)
def test_impossible_plans_are_told_why(name, text, plan, message):
    with pytest.raises(InputError, match=message):
        cut(text, *plan, name=name)


def test_four_characters_a_token():
    prose, code, hindi = (trial.filled(512, 0) for trial in sample_trials(engine("cl100k_base")))
    assert prose < 1 < code < 3 < hindi
    assert piece_counts(engine("bytes"), "é" * 10, 2) == [16, 4]
