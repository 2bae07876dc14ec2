import pytest
from hypothesis import given

from tests.support import NAMES_WITH_IDS, options, split, texts
from tokviz.algorithms.streaming import stream


def streamed(result):
    return stream(result.spans.ids.tolist(), result.decode, result.engine.surface)


@pytest.mark.parametrize("name", NAMES_WITH_IDS)
@given(text=texts, chosen=options)
def test_the_stream_adds_up_to_the_engines_decoding(name, text, chosen):
    result = split(name, text, **chosen._asdict())
    whole = result.decode(result.spans.ids.tolist()).decode(errors="replace")
    assert "".join(delivery.emitted for delivery in streamed(result)) == whole


def test_a_character_is_held_until_it_is_whole():
    assert streamed(split("cl100k_base", "a 🦊")) == [
        ("a", "a", b""),
        (" \ufffd", " ", b"\xf0\x9f"),
        ("\ufffd", "", b"\xf0\x9f\xa6"),
        ("\ufffd", "🦊", b""),
    ]


@pytest.mark.parametrize("name", ["mistral-v1", "t5-small", "bert-base-uncased"])
def test_decoding_alone_loses_spaces(name):
    deliveries = streamed(split(name, "one two"))
    assert [delivery[:2] for delivery in deliveries] == [("one", "one"), ("two", " two")]
