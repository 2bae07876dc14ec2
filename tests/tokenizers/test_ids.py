import pytest
from hypothesis import given

from tests.support import assert_span_rules, engine, layout, split, texts
from tokviz import InputError
from tokviz.tokenizers.ids import parse_ids, split_ids


@pytest.mark.parametrize(
    "source",
    [
        "1,22,333",
        " 1 22\n333 ",
        "[1, 22, 333,]",
        "(1; 22; 333)",
        "tensor([[  1,  22, 333]], device='cuda:0')",
        "array([1, 22, 333], dtype=int32)",
        "[np.int64(1), np.int64(22), np.int64(333)]",
        '{"input_ids": [1, 22, 333]}',
    ],
)
def test_ids_as_people_paste_them(source):
    assert parse_ids(source) == [1, 22, 333]


@pytest.mark.parametrize("bad", ["x7", "1.5", "٣", "9" * 25])
def test_what_is_not_an_id_is_named(bad):
    with pytest.raises(InputError, match=f"“{bad}” \\(item 2\\)"):
        parse_ids(f"1, {bad}")


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        ("cl100k_base", 100256),
        ("cl100k_base", 10**17),
        ("cl100k_base", -100),
        ("mistral-v1", 32000),
        ("bert-base-uncased", 10**12),
        ("bytes", 256),
        ("characters", 0xD800),
    ],
)
def test_an_id_outside_the_vocabulary_is_named(name, bad):
    with pytest.raises(InputError, match=f"Id {bad} \\(item 2\\) is not in {name}"):
        split_ids(engine(name), [65, bad])


def test_words_cannot_be_decoded():
    with pytest.raises(InputError, match="no fixed vocabulary"):
        split_ids(engine("words"), [0])


def test_the_given_tokens_are_shown_not_a_fresh_encoding():
    assert layout(split_ids(engine("gpt2"), [64, 65])) == [("a", 0, 1), ("b", 1, 2)]
    assert split_ids(engine("mistral-v1"), [1, 22557, 1526]).text == "<s>Hello world"
    assert layout(split_ids(engine("bert-base-uncased"), [19204, 3989, 7668])) == [
        ("token", 0, 5),
        ("##ization", 5, 12),
        ("cafe", 12, 17),
    ]


@pytest.mark.parametrize("name", ["gpt2", "smollm2"])
def test_ids_that_stop_inside_a_character_keep_their_bytes(name):
    ids = split(name, "🦊").spans.ids.tolist()
    assert split_ids(engine(name), ids[:-1]).data == "🦊".encode()[:3]


@pytest.mark.parametrize("name", ["cl100k_base", "mistral-v3", "t5-small", "bert-base-cased"])
@given(text=texts)
def test_decoded_spans_keep_the_rules(name, text):
    ids = split(name, text, parse_special=True).spans.ids.tolist()[1:]
    result = split_ids(engine(name), ids)
    assert result.spans.ids.tolist() == ids
    assert_span_rules(result)
