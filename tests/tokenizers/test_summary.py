import pytest
from hypothesis import given

from tests.support import split, texts
from tokviz.tokenizers.summary import Counts, count, summarize


def test_counts():
    assert count(split("gpt2", "a🦊b  c")) == Counts(7, 6, 9, 2, 6 / 7)
    assert count(split("gpt2", "")).characters_per_token is None


@given(text=texts)
def test_words_are_what_str_split_finds(text):
    assert count(split("bytes", text)).words == len(text.split())


@pytest.mark.parametrize(
    ("name", "text", "changes"),
    [
        ("cl100k_base", "Any\r\n 🦊  text", ()),
        ("mistral-v1", " two  spaces 🦊", ()),
        ("bert-base-cased", "plain words", ()),
        ("bert-base-uncased", "Cat", ("capitals lowered",)),
        ("bert-base-uncased", "café", ("“é” changed or removed",)),
        ("bert-base-cased", "a(b)", ("spacing changed",)),
        ("smollm2", "a\x04b", ("U+0004 changed or removed",)),
        (
            "t5-small",
            "a\n\nb {x}",
            ("2 characters became <unk>", "2 line feeds lost", "spacing changed"),
        ),
    ],
)
def test_the_round_trip_says_what_changed(name, text, changes):
    trip = summarize(split(name, text, add_special=True)).round_trip
    assert (trip.lossless, trip.changes) == (not changes, changes)


def test_the_first_difference_is_quoted():
    trip = summarize(split("bert-base-uncased", "a " * 100 + "Cat")).round_trip
    assert (trip.before, trip.after) == ("…" + "a " * 8 + "Cat", "…" + "a " * 8 + "cat")


@pytest.mark.parametrize(
    ("name", "text", "options", "topics"),
    [
        ("cl100k_base", "end <|endoftext|>", {}, ["unparsed"]),
        ("cl100k_base", "end <|endoftext|>", {"parse_special": True}, []),
        ("cl100k_base", "<|eot_id|>", {"add_special": True}, ["nothing-added"]),
        ("llama3", "hi", {"add_special": True}, []),
        ("xlm-roberta-base", "<s>old</s>", {}, ["matched"]),
        ("t5-small", "a</s>", {}, ["matched"]),
        ("words", "a", {}, ["no-vocabulary"]),
    ],
)
def test_hints(name, text, options, topics):
    assert [hint.topic for hint in summarize(split(name, text, **options)).hints] == topics
