import re
import unicodedata
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import NAMES, assert_span_rules, engine, options, split, texts
from tests.tokenizers.oracles import oracle
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.engine import marker_pattern
from tokviz.tokenizers.split import Edit, split_text

SEPARABLE = [entry.name for entry in catalogue.listed() if entry.separable]
BYTE_EXACT = [
    name for name in NAMES if name.startswith(("gpt", "llama", "o200k", "cl100k", "p50k"))
]
BYTE_EXACT += ["mistral-tekken", "roberta-base", "deepseek-v3", "bytes", "characters"]


@pytest.mark.parametrize("name", NAMES)
@given(text=texts, options=options)
def test_ids_are_the_engines_own_and_spans_keep_the_rules(name, text, options):
    result = split_text(engine(name), text, options)
    assert result.spans.ids.tolist() == oracle(name)(text, options)
    assert_span_rules(result)


@pytest.mark.parametrize("name", BYTE_EXACT)
@given(text=texts)
def test_a_byte_level_token_spans_its_own_bytes(name, text):
    result = split(name, text)
    assert [result.data[t.start : t.end] for t in result] == [
        engine(name).surface(t.id) for t in result
    ]
    assert result.decode(result.spans.ids.tolist()) == text.encode()


@pytest.mark.parametrize("name", ["bert-base-cased", "xlm-roberta-base", "t5-small", "smollm2"])
@given(text=texts)
def test_spans_never_slip_off_their_letters(name, text):
    result = split(name, text)
    for token in result:
        letters = engine(name).surface(token.id).strip()
        source = result.data[token.start : token.end].decode(errors="ignore")
        unnormalized = unicodedata.is_normalized("NFKC", text)
        if token.kind == "text" and letters.isalpha() and unnormalized:
            assert "".join(c for c in source if c.isascii() and c.isalpha()) == letters.decode()


@pytest.mark.parametrize("name", SEPARABLE)
@given(parts=st.tuples(texts, texts, texts, texts), options=options)
def test_an_edit_gives_the_same_split_as_the_whole_text(name, parts, options):
    head, old, new, tail = parts
    earlier = split_text(engine(name), f"{head} to be{old} or not {tail}", options)
    text = f"{head} to be{new} or not {tail}"
    assert list(Edit.between(earlier, text).apply()) == list(
        split_text(engine(name), text, options)
    )


@pytest.mark.parametrize("name", ["cl100k_base", "t5-small", "mistral-v1", "words"])
@given(versions=st.lists(texts, min_size=1, max_size=5), options=options)
def test_edits_at_the_ends_and_to_nothing_stay_exact(name, versions, options):
    text, result = "", split_text(engine(name), "", options)
    for index, added in enumerate(versions):
        text = (added + text, text + added, text[: len(text) // 2], text, "")[index]
        result = Edit.between(result, text).apply()
        assert list(result) == list(split_text(engine(name), text, options))


@pytest.mark.parametrize("name", SEPARABLE)
@given(text=texts, options=options)
def test_cutting_at_every_seam_changes_nothing(name, text, options):
    whole = list(split_text(engine(name), text, options))
    with mock.patch("tokviz.tokenizers.split._PART_BYTES", 0):
        assert list(split_text(engine(name), text, options)) == whole


def test_an_edit_encodes_only_its_neighbourhood():
    earlier = split("cl100k_base", "one two three " * 1000)
    edit = Edit.between(earlier, earlier.text[:7000] + "X" + earlier.text[7000:])
    assert 7000 in edit.stretch
    assert len(edit.stretch) < 30


@pytest.mark.parametrize("name", SEPARABLE)
def test_no_marker_holds_a_seam(name):
    markers = engine(name).specials | engine(name).added
    assert not [marker for marker in markers if " " in marker.lstrip(" ")]


@pytest.mark.parametrize("name", ["mistral-v1", "mistral-v3", "gemma4"])
def test_no_sentencepiece_token_holds_a_seam(name):
    # With no pre-tokenizer, nothing else keeps these engines from merging across one.
    surfaces = map(engine(name).surface, range(engine(name).vocab_size))
    assert not [raw for raw in surfaces if re.search(rb"[\w\x80-\xff] ", raw)]


@given(st.sets(st.text("ab", min_size=1, max_size=15)), st.text("ab", max_size=15))
def test_the_longest_marker_is_matched(markers, text):
    found = marker_pattern(markers).match(text)
    assert (found and found[0]) == max(filter(text.startswith, markers), key=len, default=None)
