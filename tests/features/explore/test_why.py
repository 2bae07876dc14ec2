import json
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import MARKUP, NAMES_WITH_IDS, engine, options, split, texts, toy_tokenizer_json
from tokviz.features.explore.pipeline import pipeline_answer
from tokviz.features.explore.stream import stream_answer
from tokviz.features.explore.word import word_answer
from tokviz.tokenizers.ids import split_ids
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.tokenizer_files import from_bytes

KINDS = ["cl100k_base", "roberta-base", "mistral-v1", "bert-base-uncased", "xlm-roberta-base"]


def plain(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


def steps_of(name, text, token=0):
    return word_answer(split(name, text), token)["steps"]


def assert_drawing_matches_the_tokens(answer):
    steps = answer["steps"]
    spans = [(result["start"], result["end"]) for result in steps["results"]]
    if steps["kind"] == "merges" and not steps["lookUp"]:
        gaps = set(range(len(steps["symbols"]))) - {merge["middle"] for merge in steps["merges"]}
        assert gaps == {start for start, _ in spans}
        assert len(steps["sentences"]) == len(steps["merges"]) + 2
    if steps["kind"] == "lattice":
        path = [steps["edges"][index] for index in steps["paths"][0]["edges"]]
        known = [(edge["start"], edge["end"]) for edge in path if not edge["unknown"]]
        assert known == [
            s for s, r in zip(spans, steps["results"], strict=True) if r["kind"] == "piece"
        ]
        assert len(steps["sentences"]) == len(steps["symbols"]) + 2
    if steps["kind"] == "matches" and steps["rounds"]:
        assert len(steps["sentences"]) == sum(map(len, steps["rounds"])) + 2
        assert steps["failed"] or len(steps["rounds"]) == len(spans)


@given(
    st.sampled_from(NAMES_WITH_IDS),
    texts,
    options,
    st.floats(0, 0.999),
    st.none() | st.integers(0, 6),
)
def test_any_token_of_any_text_is_explained(name, text, chosen, place, variant):
    result = split(name, text + "a", **chosen._asdict())
    token = int(place * len(result))
    for answer in (pipeline_answer(result, token), stream_answer(result, token)):
        assert token in range(*answer["tokens"])
    answer = word_answer(result, token, variant)
    assert token in range(*answer["tokens"])
    assert "does not model" not in (answer["reason"] or "")
    if answer["steps"]:
        assert_drawing_matches_the_tokens(answer)


@pytest.mark.parametrize("name", [*KINDS, "t5-small"])
@pytest.mark.parametrize("unit", ["a", "tokenizer", "語", "🦊", "-", " "])
def test_a_word_of_5000_characters_gets_a_bounded_view(name, unit):
    result = split(name, "x" + (unit * 5_000)[:5_000])
    for token in (len(result) // 2, len(result) - 1):
        answer = word_answer(result, token)
        assert len(json.dumps(answer)) < 300_000
        assert token in range(*answer["tokens"])
        assert_drawing_matches_the_tokens(answer)
    assert len(pipeline_answer(result, 0)["html"]) < 500_000


def test_merges_are_narrated_with_their_ranks():
    steps = steps_of("gpt2", "zzzq")
    rank = engine("gpt2")._encoding.encode_single_token("zz")
    assert plain(steps["sentences"][1]) == (
        f"z + z → zz has rank {rank:,}, the lowest of 2 on offer. "
        "2 pairs share it, and the first goes first."
    )
    assert plain(steps["stops"][0]) == "zz + z: zzz is not in the vocabulary."


def test_a_token_that_no_merge_of_this_pair_makes():
    source = json.loads(toy_tokenizer_json())
    source["model"]["vocab"]["bc"] = 5
    result = split_text(from_bytes("toy", json.dumps(source).encode()), "bc", Options())
    (stop,) = word_answer(result, 0)["steps"]["stops"]
    assert plain(stop) == "b + c: bc is a token, but no merge makes it from these two."


def test_a_look_up_says_what_merging_would_have_done():
    assert "would never reach it" in steps_of("llama3", " việc")["lookUp"]["sentence"]
    assert "reach it too, in 3 steps" in steps_of("llama3", " the")["lookUp"]["sentence"]
    assert steps_of("roberta-base", " the")["lookUp"] is None


def test_wordpiece_lists_its_misses():
    steps = steps_of("bert-base-uncased", "hugs🦊")
    tries = [[(plain(each["html"]), each["outcome"]) for each in r] for r in steps["rounds"]]
    assert tries == [[("hugs🦊", "miss"), ("hugs", "hit")], [("##🦊", "miss")]]
    assert "the whole word becomes [UNK]" in plain(steps["sentences"][-1])
    assert "over 100" in steps_of("bert-base-uncased", "a" * 101)["sentences"][0]


def test_the_lattice_has_the_files_own_scores():
    scores = dict(json.loads(engine("t5-small")._tokenizer.to_str())["model"]["vocab"])
    steps = steps_of("t5-small", "tokenization")
    for path in steps["paths"]:
        total = sum(scores[plain(steps["edges"][index]["html"])] for index in path["edges"])
        assert path["score"] == f"−{-total:.2f}"
    assert len({tuple(path["edges"]) for path in steps["paths"]}) == 4


def test_each_fault_of_decoding_alone_is_named():
    def faults(name, text):
        return [each["fault"] for each in stream_answer(split(name, text), 0)["deliveries"]]

    assert faults("bert-base-uncased", "a tokenization") == [None, "space", "marker"]
    assert faults("gpt2", "a🦊") == [None, "broken", "broken", "broken"]
    unfinished = stream_answer(split_ids(engine("gpt2"), [8582, 995]), 0)["deliveries"]
    assert [each["fault"] for each in unfinished] == ["broken", None]


@pytest.mark.parametrize("name", [*KINDS, "words"])
def test_markup_in_the_text_stays_text(name):
    result = split(name, MARKUP + " <img>")
    answers = [word_answer(result, token) for token in range(len(result))]
    deliveries = stream_answer(result, 0)["deliveries"]
    answers += [{key: value for key, value in d.items() if "Html" in key} for d in deliveries]
    tags = set(re.findall(r"</?(\w*)", json.dumps([answers, pipeline_answer(result, 0)])))
    assert tags <= {
        "span",
        "b",
        "bdi",
        "small",
        "li",
        "div",
        "strong",
        "p",
        "code",
        "del",
        "ins",
        "wbr",
    }
