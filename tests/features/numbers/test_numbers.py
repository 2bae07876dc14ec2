import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from tests.support import NAMES_WITH_IDS, engine, split, texts, toy_tokenizer_json
from tokviz.features.numbers.arithmetic import carries, mismatches
from tokviz.features.numbers.groups import behaviour, patterns
from tokviz.features.numbers.places import Column, read_places
from tokviz.features.numbers.tables import number_html
from tokviz.tokenizers.tokenizer_files import from_bytes


def column(name, leading_space=False):
    return Column(name, name, engine(name), leading_space)


@pytest.mark.parametrize("name", NAMES_WITH_IDS)
@pytest.mark.parametrize("space", [False, True])
def test_patterns_equal_the_spans_and_count_only_digits(name, space):
    numbers = ["0", "42", "-521", "2024", "1234567", "100000000000"]
    for number, pattern in zip(
        numbers, patterns(engine(name), numbers, leading_space=space), strict=True
    ):
        result = split(name, " " * space + number)
        digits = [len(re.findall(rb"\d", result.data[t.start : t.end])) for t in result]
        assert pattern == tuple(filter(None, digits))


def test_a_lone_marker_or_space_is_counted_apart():
    found = [
        column(*each).place("123")
        for each in [("mistral-v1",), ("cl100k_base", True), ("gpt2", True)]
    ]
    assert [(len(each.token_places), each.extra) for each in found] == [(3, 1), (1, 1), (1, 0)]


def from_the_right():
    vocabulary = {f"{n:0{size}}": 0 for size in (1, 2, 3) for n in range(10**size)}
    tokenizer = Tokenizer(models.WordLevel({piece: n for n, piece in enumerate(vocabulary)}, "0"))
    tokenizer.model.unk_token = "none"
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\d{1,3}(?=(\d{3})*$)"), "isolated")
    return from_bytes("right", tokenizer.to_str().encode())


def test_a_policy_is_found_by_probing():
    policies = {
        "gpt2": "irregular",
        "t5-small": "irregular",
        "llama3": "groups of three from the left",
        "mistral-v1": "single digits",
        "smollm2": "single digits",
        "words": "whole numbers",
    }
    assert {name: behaviour(engine(name), False).policy for name in policies} == policies
    assert behaviour(from_the_right(), False).policy == "groups of three from the right"
    assert "cannot represent" in behaviour(from_bytes("toy", toy_tokenizer_json()), False).policy
    assert behaviour(engine("llama3"), True).tokens_by_length[:7] == [1, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize(
    ("text", "digits", "tail"),
    [
        ("1,000,000", 7, 0),
        ("1.000.000", 7, 0),
        ("10,00,000", 7, 0),
        ("1.234", 1, 4),
        ("1,23", 1, 3),
        ("-$1,234.50", 4, 3),
        ("١٢٣٤", 4, 0),
        ("2024-03-15", 0, 0),
    ],
)
def test_place_values(text, digits, tail):
    found = read_places(text)
    assert (len(found.places), found.tail) == (digits, tail)


def test_commas_turn_groups_into_places():
    crossing = {"1234567": True, "123456": False, "1,234,567": False, "10,00,000": False}
    assert {text: column("cl100k_base").place(text).cuts_across for text in crossing} == crossing


@given(st.integers(0, 10**18), st.integers(0, 10**18))
def test_carries_make_the_result(a, b):
    def digit(number, place):
        return number // 10**place % 10

    sums, products = carries(a, b, "sum"), carries(a, b, "product")
    for place in range(38):
        added = digit(a, place) + digit(b, place) + sums.get(place, 0)
        assert divmod(added, 10) == (sums.get(place + 1, 0), digit(a + b, place))
        total = sum(digit(a, n) * digit(b, place - n) for n in range(place + 1))
        total += products.get(place, 0)
        assert divmod(total, 10) == (products.get(place + 1, 0), digit(a * b, place))


def test_where_chunks_fail_to_line_up():
    def wrong(*numbers):
        return mismatches([*map(column("cl100k_base").place, numbers)])

    assert wrong("999", "1", "1000") == {1}
    assert wrong("123456", "111", "123567") == wrong("999", "1", "1,000") == set()


@pytest.mark.parametrize("name", ["gpt2", "t5-small", "bert-base-uncased"])
@settings(max_examples=40)
@given(texts, st.booleans())
def test_anything_typed_is_drawn_in_a_slot_for_each_character(name, text, space):
    if text := text.strip():
        html = number_html(column(name, space).place(text))
        assert len(re.findall('<i(?![^>]*"></i>)', html)) == len(text)
