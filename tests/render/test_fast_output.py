from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.render import slow_output
from tests.support import engine, options, split, texts
from tokviz.render import cells
from tokviz.render.records import json_chunks
from tokviz.render.terminal import terminal_chunks
from tokviz.tokenizers.spans import INSERTED, SHARED, SPECIAL, UNKNOWN, Spans
from tokviz.tokenizers.split import split_text

KINDS = ["gpt2", "mistral-v1", "bert-base-uncased", "t5-small", "treebank"]


def assert_same_as_the_slow_way(result, draw):
    # Small chunks put their edges at every kind of place.
    with (
        mock.patch("tokviz.render.terminal._CHUNK_BYTES", draw(st.sampled_from([1, 20, 9999]))),
        mock.patch("tokviz.render.records._CHUNK_TOKENS", 7),
    ):
        for colour in (False, True):
            shown = "".join(terminal_chunks(result, colour=colour))
            assert shown == slow_output.terminal_text(result, colour)
        assert "".join(json_chunks(result, a="é")) == slow_output.json_text(result, a="é")
    start, end = sorted(draw(st.integers(0, len(result.data))) for _ in range(2))
    assert list(cells.cells(result, start, end)) == list(slow_output.cells(result, start, end))


@pytest.mark.parametrize("name", KINDS)
@given(text=texts, options=options, data=st.data())
def test_a_tokenizers_output_equals_the_slow_way(name, text, options, data):
    assert_same_as_the_slow_way(split_text(engine(name), text, options), data.draw)


@given(text=texts, name=st.sampled_from(["gpt2", "words"]), random=st.randoms(), data=st.data())
def test_any_spans_give_the_same_output_as_the_slow_way(text, name, random, data):
    result = split(name, text)
    size, rows, position = len(result.data), [], 0
    while position < size:
        end = min(size, position + random.choice([1, 1, 2, 3, 9]))
        if random.random() < 0.8:
            rows.append((position, end, random.choice([0, 0, 0, SPECIAL, UNKNOWN])))
            rows += [(end, end, SHARED)] * random.choice([0, 0, 0, 1, 12])
        rows += [(end, end, INSERTED)] * random.choice([0, 0, 0, 1, 2])
        position = end
    starts, ends, flags = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    ids = np.arange(len(rows)) % 3 - 1
    spans = Spans(
        ids, starts, ends, flags.astype(np.uint8), ["%d", '"start": 0, "end": 1\x1b', "é"]
    )
    assert_same_as_the_slow_way(replace(result, spans=spans), data.draw)


@pytest.mark.parametrize("unit", ["\u0600 a", "日本語", "🇰🇪", "किताब", "\u0301", "x"])
def test_a_long_line_is_cut_where_the_page_cuts_it(unit):
    result = split("gpt2", f"a\n{unit * (7000 // len(unit.encode()))}\nb")
    assert "".join(terminal_chunks(result, colour=False)) == slow_output.terminal_text(
        result, False
    )


def test_characters_that_are_taken_to_stand_alone_do():
    alone = cells._MAY_JOIN.sub("", "".join(map(chr, range(0x20000))))
    assert {"a", "é", "日", "한", "🦊"} <= set(alone)
    # A consonant and a pictograph are what the rules for clusters join to.
    for neighbour in ("", "क", "🦊"):
        text = neighbour.join(alone)
        assert len(regex.findall(r"\r|\X", text)) == len(text)
