import pytest
from hypothesis import given
from tokenizers import Regex, pre_tokenizers

from benchmarks.sample import prose
from tests.support import NAMES_WITH_IDS, REPLAYED_NAMES, engine, split, texts
from tokviz.features.explore.pipeline import changes, pipeline
from tokviz.features.explore.replay import replay_token, replay_words
from tokviz.features.explore.word import near_misses, word_answer
from tokviz.tokenizers import huggingface_workings


def passages(result):
    token = 0
    while token < len(result):
        stages = pipeline(result, token)
        assert stages.tokens.start == token
        yield stages
        token = stages.tokens.stop


def test_the_stages_of_bert():
    stages = pipeline(split("bert-base-uncased", "Café, TOKENS", add_special=True), 0)
    assert stages.normalized == "cafe, tokens"
    assert [word.text for word in stages.words] == ["cafe", ",", "tokens"]
    assert (stages.tokens, stages.own_tokens) == (range(6), range(1, 5))
    assert stages.decoded == "cafe, tokens"


def test_sentencepiece_has_no_pre_tokenizer():
    stages = pipeline(split("mistral-v1", "a b"), 0)
    assert (stages.normalized, stages.words) == ("▁a▁b", [("▁a▁b", None)])
    assert engine("mistral-v1").workings.rules.pre_tokenize == ()


@pytest.mark.parametrize("name", REPLAYED_NAMES)
def test_the_words_of_each_passage_make_its_tokens(name):
    result = split(name, prose(2_500))
    found = list(passages(result))
    assert "".join(stages.text for stages in found) == result.text
    assert "".join(s.decoded for s in found).encode() == result.decode(result.spans.ids.tolist())
    for stages in found:
        words = replay_words(result.engine.workings.model, stages.words)
        ids = result.spans.ids[stages.tokens.start : stages.tokens.stop].tolist()
        assert [token_id for word in words for token_id in word.ids] == ids


@pytest.mark.parametrize("name", ["cl100k_base", "gpt2", "mistral-v1", "bytes"])
def test_a_passage_breaks_no_character(name):
    result = split(name, "🦊語किताब𝔘" * 60)
    for stages in passages(result):
        assert stages.decoded == stages.text


def test_every_tokenizer_words_its_rules():
    for name in NAMES_WITH_IDS:
        rules = [rule for stage in engine(name).workings.rules for rule in stage]
        assert rules
        assert not [rule for rule in rules if rule.pattern.startswith("{")], name
    assert (
        engine("gpt2").workings.rules.pre_tokenize[0].pattern == engine("gpt2")._encoding._pat_str
    )


@given(texts)
def test_the_patterns_shown_for_built_in_stages_are_what_they_do(text):
    for stage, pattern in (
        (pre_tokenizers.ByteLevel(add_prefix_space=False), huggingface_workings.BYTE_LEVEL_PATTERN),
        (pre_tokenizers.Whitespace(), huggingface_workings.WHITESPACE_PATTERN),
    ):
        shown = pre_tokenizers.Split(Regex(pattern), "removed", invert=True)
        text = text.replace("\u200d", "").replace("½", "")  # Two regex libraries, two `\w`.
        cuts = [[span for _, span in each.pre_tokenize_str(text)] for each in (stage, shown)]
        assert cuts[0] == cuts[1]


def test_a_stage_with_no_wording_shows_its_settings():
    (rule,) = huggingface_workings.rules_of({"type": "FixedLength", "length": 5})
    assert rule == ("FixedLength.", '{"length": 5}')


@given(texts, texts)
def test_changes_hold_both_texts(before, after):
    parts = changes(before, after)
    assert ["".join(side) for side in zip(("", ""), *parts, strict=True)] == [before, after]


def misses(name, text, token):
    result = split(name, text)
    found = near_misses(result, replay_token(result, token).tokens)
    return [miss.text + "*" * miss.is_original for miss in found]


def test_near_misses():
    assert misses("gpt2", "an eagle", 1) == [" eagle*", "eagle", " Eagle", " EAGLE", " egale"]
    assert misses("gpt2", "Egg", 0) == [" Egg", "Egg*", "egg", "EGG", "gEg"]
    assert misses("bert-base-uncased", "an egg", 1)[:3] == [" egg*", "egg", " Egg"]
    assert misses("t5-small", "egg", 0)[:3] == [" egg", "egg*", "Egg"]
    assert misses("gpt2", "ab" * 51, 0) == []
    assert misses("gpt2", "🦊", 1) == [" 🦊", "🦊*", "🦊🦊"]
    assert misses("gpt2", "\n", 0) == []


def test_a_near_miss_is_of_the_whole_word():
    result = split("bert-base-uncased", "pneumonoultramicroscopicsilicovolcanoconiosis")
    assert word_answer(result, 9)["nearMisses"][0]["count"] == len(result) == 17


def test_no_space_means_no_space_even_where_the_tokenizer_adds_one():
    result = split("mistral-v1", "The cat")
    spaced, bare, capitalized, *_ = near_misses(result, range(1, 2))
    pieces = [
        [token.piece for token in miss.split.tokens(miss.tokens.start, miss.tokens.stop)]
        for miss in (spaced, bare, capitalized)
    ]
    assert (pieces, spaced.is_original) == ([["▁cat"], ["cat"], ["▁Cat"]], True)
