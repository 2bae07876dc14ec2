import pytest

from tests.features.lessons.test_lessons import answers
from tests.support import engine
from tokviz.features.lessons.library import library
from tokviz.features.lessons.questions import Pieces
from tokviz.runtime.marking import NumberKey, PairKey

BERT, GPT4 = "bert-base-uncased", "cl100k_base"


def pieces(tokenizer, text, **options):
    question = Pieces(kind="pieces", ask="?", tokenizer=tokenizer, text=text, **options)
    return question.answer({tokenizer: engine(tokenizer)})


@pytest.mark.parametrize(
    ("tokenizer", "text", "right", "wrong"),
    [
        (
            BERT,
            "playing",
            ["playing", "Playing ", "'playing'", "1 token"],
            ["2 tokens", "play##ing", "play-ing", "play"],
        ),
        (
            GPT4,
            "well-known",
            ["well -known", "well|-known", "well, -known", "['well', '-known']"],
            ["well - known", "well known", "well-known", "well- known"],
        ),
        (GPT4, "1234567", ["123, 456, 7", "123,456,7", "123-456-7"], ["1,234,567", "1234567"]),
        (
            GPT4,
            "tokenization",
            [
                "token, ization",
                "token##ization",
                "[token][ization]",
                "token + ization",
                "token ization (2 tokens)",
            ],
            ["2 tokens", "token iz ation", "token isation", "ization token"],
        ),
        (GPT4, "1,234", ["1 , 234", "1|,|234", "1, ,, 234"], ["1, 234", "1 234"]),
        (GPT4, "don't", ["don 't", "don ’t", """['don', "'t"]"""], ["don ' t", "don t"]),
        (GPT4, "a 12", ["a 12", "a Ġ 12", "a | ␣ | 12"], ["a 1 2", "Ġ a 12"]),
        ("t5-small", "snowboarding", ["▁snowboard ing", "_snowboard ing"], ["▁ snowboard ing"]),
        (GPT4, "a 2 tokens", ["a 2 tokens"], ["a"]),
        (BERT, "C#", ["c #"], ["c#"]),
        (BERT, "Café 🦊", ["Café 🦊", "cafe [UNK]"], ["ca fé 🦊"]),
    ],
)
def test_pieces_are_marked_by_their_boundaries(tokenizer, text, right, wrong):
    key = pieces(tokenizer, text).key
    assert [guess for guess in right + wrong if key.mark(guess).verdict == "right"] == right


def test_the_verdict_says_how_a_prediction_was_read():
    assert pieces(BERT, "playing").key.mark("play##ing").reading == "play | ing (2 pieces)"
    read = pieces(GPT4, "well-known").key.mark("well - known").reading
    assert read == "well | - | known (3 pieces)"
    assert PairKey("u", "g").mark("(h, u)").reading == "h + u"
    assert NumberKey(2.458e9, is_count=False).mark("2.46 B").reading == "2,460,000,000"


@pytest.mark.parametrize("tokenizer", [BERT, GPT4, "gpt2", "t5-small", "mistral-v1", "words"])
def test_the_answer_as_it_is_shown_is_right(tokenizer):
    for text in ("The cat's  12,345 naïve", "a|b + c", "नमस्ते 🦊", "x\ny", "#1 ##2"):
        answer = pieces(tokenizer, text, add_special=True)
        assert "…" in answer.text or answer.key.mark(answer.text).verdict == "right", answer.text


def test_every_built_in_answer_is_marked_right_and_an_empty_one_is_not():
    for entry in library().entries.values():
        for answer in answers(entry):
            verdicts = [answer.key.mark(guess).verdict for guess in (answer.text, "")]
            assert verdicts == ["right", "other"], answer.text


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (
            PairKey("u", "g"),
            ["u g", "(u, g)", "u+g", "ug", "U G", "u and g", "u+g=ug", "u, g → ug"],
            ["g u", "u", "h u g", "h+u=ug"],
        ),
        (PairKey("u", "g", is_lower_case=False), ["u g"], ["U g"]),
        (PairKey("h", "ug"), ["h ug"], ["hu g"]),
        (PairKey("##g", "##s"), ["(g, s)", "##g+##s", "('##g', '##s')"], ["g+##s", "s g"]),
        (PairKey("h", "##u"), ["h u", "h+##u"], ["##h+##u"]),
        (PairKey("+", "+"), ["+ +", "+++"], ["+"]),
        (
            NumberKey(3),
            ["3", " 3 tokens", "three", "３", "3.0", "about 3?"],
            ["3 or 4", "3-4", "-3", "3%", "3,000", "3.000", "3k", "3 3", "³"],
        ),
        (
            NumberKey(1000),
            ["1,000", "1 000", "1.000", "1k", "1e3", "ten hundred"],
            ["1", "1,001", "10³"],
        ),
        (
            NumberKey(4.78, is_count=False),
            ["4.78", "4,8", "4.8×", "x4.78", "4.780", "4.8 times"],
            ["5", "4.7", "478"],
        ),
        (
            NumberKey(2_457_600_000, is_count=False, usual_scale=10**6),
            ["2.46 B", "2.5bn", "2458", "2,457.6", "2,458 million", "2,457,600,000", "2.458 B"],
            ["2.46", "2.46 M", "2 B", "2458 B", "9e99", "1e-5"],
        ),
    ],
)
def test_pairs_and_numbers(key, right, wrong):
    assert [guess for guess in right + wrong if key.mark(guess).verdict == "right"] == right


def test_a_near_number_is_close_and_two_numbers_are_not_read():
    assert NumberKey(907).mark("900") == ("close", "900")
    assert NumberKey(907).mark("900 to 1000") == ("other", "")
