import pytest

from tests.support import (
    HARD_CASE_IDS,
    HARD_CASES,
    SHARED,
    assert_span_rules,
    layout,
    read_cases,
    split,
)
from tests.tokenizers.oracles import oracle


def test_published_token_ids():
    cases = read_cases(SHARED / "reference" / "token_ids.jsonl")
    assert len(cases) == 341
    for case in cases:
        assert split(case["tokenizer"], case["text"]).spans.ids.tolist() == case["ids"], case


@pytest.mark.parametrize("case", HARD_CASES, ids=HARD_CASE_IDS)
def test_hard_case(case):
    result = split(case["tokenizer"], case["text"])
    assert result.spans.ids.tolist() == case["ids"]
    assert_span_rules(result)


XLMR, BERT = "xlm-roberta-base", "bert-base-uncased"
FALLBACK = [(f"<0x{byte:02X}>", at, at + 1) for at, byte in enumerate("🦊".encode())]


@pytest.mark.parametrize(
    ("name", "text", "tokens", "dropped"),
    [
        ("gpt2", "a🦊b", [("a", 0, 1), ("ðŁ", 1, 3), ("¦", 3, 4), ("Ĭ", 4, 5), ("b", 5, 6)], []),
        (XLMR, "日本語", [("▁", 0, 0, "inserted"), ("日本語", 0, 9)], []),
        (XLMR, "c\x10at  naps", [("▁cat", 0, 4), ("▁nap", 5, 9), ("s", 9, 10)], [[4, 5]]),
        (XLMR, "\x10\x10cat naps", [("▁cat", 2, 5), ("▁nap", 5, 9), ("s", 9, 10)], [[0, 2]]),
        (XLMR, "ﬁ ½", [("▁fi", 0, 3), ("▁1⁄2", 3, 6)], []),
        (XLMR, "e\u0301x", [("▁é", 0, 3), ("x", 3, 4)], []),
        (BERT, "🦊🦊🦊 Café", [("[UNK]", 0, 12, "unknown"), ("cafe", 13, 18)], [[12, 13]]),
        (BERT, "tokenization", [("token", 0, 5), ("##ization", 5, 12)], []),
        (BERT, "한", [("ᄒ", 0, 3), ("##ᅡ", 3, 3, "shared"), ("##ᆫ", 3, 3, "shared")], []),
        ("smollm2", "a\x04b", [("a", 0, 1), ("b", 2, 3)], [[1, 2]]),
        ("smollm2", "!\x04? a", [("!", 0, 1), ("?", 2, 3), ("Ġa", 3, 5)], [[1, 2]]),
        ("roberta-base", "green tea", [("green", 0, 5), ("Ġtea", 5, 9)], []),
        ("pythia", "e\u0301", [("Ã©", 0, 3)], []),
        ("pythia", "e\u0301🦊", [("Ã©", 0, 3), ("ðŁ", 3, 5), ("¦", 5, 6), ("Ĭ", 6, 7)], []),
        ("mistral-v1", "🦊", [("▁", 0, 0, "inserted"), *FALLBACK], []),
        ("words", " a  b", [("a", 1, 2), ("b", 4, 5)], [[0, 1], [2, 4]]),
        ("treebank", '"don\'t"', [("``", 0, 1), ("do", 1, 3), ("n't", 3, 6), ("''", 6, 7)], []),
        (
            "t5-small",
            "a½",
            [
                ("▁", 0, 0, "inserted"),
                ("a", 0, 1),
                ("1", 1, 3),
                ("<unk>", 3, 3, "shared", "unknown"),
                ("2", 3, 3, "shared"),
            ],
            [],
        ),
        (
            XLMR,
            "<s>old</s>",
            [
                ("▁", 0, 0, "inserted"),
                ("<s>", 0, 3, "special"),
                ("old", 3, 6),
                ("</s>", 6, 10, "special"),
            ],
            [],
        ),
    ],
)
def test_exact_spans(name, text, tokens, dropped):
    result = split(name, text)
    assert (layout(result), result.dropped.tolist()) == (tokens, dropped)


def test_special_tokens_are_off_until_asked_for():
    assert split("cl100k_base", "end <|endoftext|>", parse_special=True).spans.ids[-1] == 100257
    assert layout(split(BERT, "[UNK]🦊", parse_special=True, add_special=True)) == [
        ("[CLS]", 0, 0, "inserted", "special"),
        ("[UNK]", 0, 5, "special"),
        ("[UNK]", 5, 9, "unknown"),
        ("[SEP]", 9, 9, "inserted", "special"),
    ]


def test_a_slip_after_a_parsed_marker_is_undone():
    result = split(XLMR, "a</s>\x10cat", parse_special=True)
    assert layout(result) == [("▁a", 0, 1), ("</s>", 1, 5, "special"), ("▁cat", 6, 9)]


@pytest.mark.parametrize("parse_special", [False, True])
def test_gemmas_turn_markers_are_always_matched_and_its_control_tokens_only_if_asked(parse_special):
    text = "<bos><|turn>user\n\n<table><turn|>"
    result = split("gemma4", text, parse_special=parse_special)
    assert result.spans.ids.tolist() == oracle("gemma4")(text, result.options)
    pieces = [token.piece for token in result]
    assert pieces[-5:] == ["<|turn>", "user", "\n\n", "<table>", "<turn|>"]
    assert ("<bos>" in pieces) == parse_special
