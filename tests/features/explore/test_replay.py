import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from benchmarks.sample import prose
from tests.support import (
    HARD_CASES,
    REPLAYED_NAMES,
    engine,
    fetched,
    flores_sentences,
    options,
    split,
    texts,
    toy_tokenizer_json,
)
from tokviz.features.explore.replay import (
    NoReplay,
    Replay,
    replay_token,
    replay_words,
    telling_token,
)
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.tokenizer_files import from_bytes

each_subword_tokenizer = pytest.mark.parametrize("name", REPLAYED_NAMES)


def assert_replays_whole(tokenizer, text, parse_special=False):
    """No id of the engine's goes into this replay, so it cannot lean on them."""
    workings = tokenizer.workings
    words = replay_words(workings.model, workings.words(text, parse_special=parse_special))
    expected = split_text(tokenizer, text, Options(parse_special=parse_special)).spans.ids.tolist()
    assert [token_id for word in words for token_id in word.ids] == expected, ascii(text)


def assert_token_replays(result, index):
    (token,) = result.tokens(index, index + 1)
    replay = replay_token(result, index)
    if token.inserted and token.kind == "special":
        assert "Add special tokens" in replay.reason
        return
    assert isinstance(replay, Replay), (ascii(result.text), index, replay)
    assert index in replay.tokens
    assert replay.word.ids == result.spans.ids[replay.tokens.start : replay.tokens.stop].tolist()


@each_subword_tokenizer
def test_hard_cases_replay_to_the_engines_ids(name):
    for case in HARD_CASES:
        for parse_special in (False, True):
            assert_replays_whole(engine(name), case["text"], parse_special)
        result = split(name, case["text"], add_special=True)
        for index in range(len(result)):
            assert_token_replays(result, index)


@each_subword_tokenizer
@given(text=texts | st.text(max_size=40), chosen=options, place=st.floats(0, 0.999))
def test_random_unicode_replays_to_the_engines_ids(name, text, chosen, place):
    assert_replays_whole(engine(name), text, chosen.parse_special)
    # Far from both ends, so that the word must be found in a stretch cut from the text.
    for padding in ("", "some more words, 1234 " * 10):
        result = split(name, padding + text + padding, **chosen._asdict())
        near = result.touching(len(padding), len(result.data) - len(padding))
        if near:
            assert_token_replays(result, near[int(place * len(near))])


@each_subword_tokenizer
def test_flores_replays_to_the_engines_ids(name):
    languages = flores_sentences(2)
    assert len({code.partition("_")[2] for code in languages}) >= 25
    assert len(languages) == 204
    for sentences in languages.values():
        assert_replays_whole(engine(name), sentences[0])
    for sentences in list(languages.values())[::4]:
        result = split(name, "\n".join(sentences))
        assert_token_replays(result, len(result) // 2)


@pytest.mark.parametrize("name", ["gpt2", "cl100k_base", "o200k_base"])
def test_characters_that_unicode_versions_class_differently(name):
    for char in "\u0295\u088f\u1acf\ua7ce\U00011de0\U000323b0\U00018e00":
        assert_replays_whole(engine(name), f"a{char}B {char}'s 1{char}2 A{char}Bc .{char}.")


def test_a_word_found_whole_is_not_passed_off_as_merged():
    word = replay_token(split("llama3", " việc"), 0).word
    assert (word.looked_up, word.ids) == (True, [100769])
    assert len(word.merging.pieces) > 1


def test_ranks_are_the_vocabularys_own():
    first = replay_token(split("gpt2", " tokenization"), 0).word.merging.merges[0]
    assert (first.symbol, first.rank) == ("Ġt", 256)
    first = replay_token(split("roberta-base", " tokenization"), 0).word.merging.merges[0]
    assert (first.symbol, first.rank) == ("Ġt", 0)
    first = replay_token(split("mistral-tekken", " tq"), 0).word.merging.merges[0]
    assert first.rank == split("mistral-tekken", " t").spans.ids[0] - 1000


def test_a_sentencepiece_word_ends_where_no_piece_reaches_across():
    result = split("mistral-v1", "one tokenization\ntwo")
    words = [replay_token(result, index).word.word for index in range(len(result))]
    assert words == ["▁one", "▁tokenization", "▁tokenization", "\n", "two"]


def test_one_miss_makes_the_word_unknown():
    word = replay_token(split("bert-base-uncased", "playing🦊"), 0).word
    assert [match.piece for match in word.matches] == ["playing", None]
    assert word.ids == [100]


@pytest.mark.parametrize("name", ["cl100k_base", "mistral-v1", "bert-base-uncased", "t5-small"])
@pytest.mark.parametrize("unit", ["a", "tokenizer", "語", "🦊"])
def test_a_word_of_5000_characters_is_replayed(name, unit):
    result = split(name, f"{prose(3000)} {(unit * 5000)[:5000]} {prose(3000)}")
    assert_token_replays(result, result.touching(5000, 5001)[0])


def test_a_word_past_the_limit_is_refused():
    for name in ("cl100k_base", "bert-base-uncased"):
        result = split(name, "ab" * 50_000)
        assert "25,000 bytes" in replay_token(result, len(result) // 2).reason


def test_the_opening_token_is_in_the_word_cut_most():
    result = split("cl100k_base", "A 1234567890 🦊🦊 quite unpronounceable word")
    assert replay_token(result, telling_token(result)).word.word == "Ġunpronounceable"
    assert telling_token(split("bert-base-uncased", "", add_special=True)) == 1


def test_a_sentencepiece_unigram_model():
    content = fetched(RemoteFile("spiece.model", repo="google-t5/t5-small")).read_bytes()
    tokenizer = from_bytes("spiece.model", content)
    for text in [prose(3000), "www 1000000 aaa ...", *(case["text"] for case in HARD_CASES)]:
        assert_replays_whole(tokenizer, text)


def trained(model, trainer, **stages):
    tokenizer = Tokenizer(model)
    for stage, value in stages.items():
        setattr(tokenizer, stage, value)
    tokenizer.train_from_iterator(prose(5000).split("\n"), trainer)
    return from_bytes("trained", tokenizer.to_str().encode())


def bpe(pre_tokenizer, **settings):
    marks = {key: value for key, value in settings.items() if key.endswith("fix")}
    specials = ["<unk>", *(f"<0x{byte:02X}>" for byte in range(256))]
    trainer = trainers.BpeTrainer(
        vocab_size=500, special_tokens=specials, show_progress=False, **marks
    )
    stages = {"pre_tokenizer": pre_tokenizer}
    if pre_tokenizer is None:  # As Llama 2's file has it.
        steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        stages = {"normalizer": normalizers.Sequence(steps), "decoder": decoders.ByteFallback()}
    return trained(models.BPE(**settings), trainer, **stages)


@pytest.mark.parametrize(
    "build",
    [
        lambda: bpe(pre_tokenizers.Whitespace(), unk_token="<unk>"),
        lambda: bpe(pre_tokenizers.Whitespace(), unk_token="<unk>", fuse_unk=True),
        lambda: bpe(pre_tokenizers.Whitespace(), end_of_word_suffix="</w>"),
        lambda: bpe(pre_tokenizers.Whitespace(), continuing_subword_prefix="##"),
        lambda: bpe(pre_tokenizers.ByteLevel(), ignore_merges=True),
        lambda: bpe(None, unk_token="<unk>", byte_fallback=True, fuse_unk=True),
        lambda: from_bytes("toy", toy_tokenizer_json()),
    ],
    ids=["unknown", "fused", "suffix", "prefix", "whole words", "no pre-tokenizer", "skipping"],
)
def test_other_kinds_of_bpe(build):
    tokenizer = build()
    for text in [prose(600), "axb abc 🦊🦊 q\n\nz", *(case["text"] for case in HARD_CASES)]:
        assert_replays_whole(tokenizer, text)


def test_a_model_that_is_not_replayed_says_so():
    trainer = trainers.WordLevelTrainer(special_tokens=["?"], show_progress=False)
    stages = {"pre_tokenizer": pre_tokenizers.Whitespace()}
    tokenizer = trained(models.WordLevel(unk_token="?"), trainer, **stages)
    assert "WordLevel" in replay_token(split_text(tokenizer, "the", Options()), 0).reason
    assert "one rule" in replay_token(split("bytes", "the"), 0).reason


def test_a_step_that_is_not_modelled_is_not_invented():
    source = json.loads(toy_tokenizer_json())
    # A merge of the unknown token itself, which no trainer writes.
    source["model"] |= {"unk_token": "?", "merges": [["a", "?"]]}
    source["model"]["vocab"] |= {"?": 5, "a?": 6}
    result = split_text(from_bytes("odd", json.dumps(source).encode()), "b az", Options())
    assert result.spans.ids.tolist() == [1, 6]
    assert isinstance(replay_token(result, 0), Replay)
    assert isinstance(refusal := replay_token(result, 1), NoReplay)
    assert "does not model" in refusal.reason
