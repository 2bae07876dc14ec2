import pytest

from tests.support import NAMES, assert_span_rules, split
from tokviz import InputError
from tokviz.tokenizers.summary import summarize


@pytest.mark.parametrize("name", NAMES)
def test_empty_text_has_no_tokens(name):
    result = split(name, "")
    assert (len(result), result.dropped.tolist()) == (0, [])
    assert summarize(result).round_trip.lossless is (True if result.engine.has_ids else None)


def test_a_lone_surrogate_is_named_not_replaced():
    with pytest.raises(InputError, match=r"Character 3 is a lone surrogate \(U\+D83E\)"):
        split("cl100k_base", "ab\ud83e")


@pytest.mark.parametrize("text", ["a" * 10_000_001, "é" * 5_000_001], ids=["ascii", "two-byte"])
def test_over_ten_megabytes_is_refused(text):
    with pytest.raises(InputError, match="over the 10 MB limit"):
        split("cl100k_base", text)


def test_a_million_spaces_overflow_tiktoken_with_a_plain_message():
    with pytest.raises(InputError, match="very long run of whitespace"):
        split("cl100k_base", " " * 1_000_000 + "a")


@pytest.mark.parametrize("name", ["cl100k_base", "bert-base-cased", "t5-small", "treebank"])
def test_a_million_spaces_alone_get_an_answer(name):
    assert_span_rules(split(name, " " * 1_000_000))
