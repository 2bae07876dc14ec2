import asyncio
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import engine, split, texts, toy_tokenizer_json
from tokviz.features.languages.study import premiums, with_intervals
from tokviz.features.languages.tally import Measurement, Tally, tally
from tokviz.runtime.jobs import JobRunner
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.recipe import Recipe
from tokviz.tokenizers.tokenizer_files import from_bytes
from tokviz.translations.own_text import from_typed
from tokviz.translations.parallel import unpack
from tokviz.translations.registry import Language


@pytest.mark.parametrize(
    "name", ["cl100k_base", "pythia", "bert-base-uncased", "t5-small", "mistral-v1", "words"]
)
@settings(max_examples=30)
@given(st.lists(texts, max_size=4))
def test_sentences_are_counted_alone(name, sentences):
    together = tally(engine(name), sentences)
    assert together.tokens.tolist() == [len(split(name, each)) for each in sentences]
    alone = [tally(engine(name), [each]).totals() for each in sentences]
    assert together.details.T.tolist() == [list(totals[1:]) for totals in alone]
    for totals, text in zip(alone, sentences, strict=True):
        words = text.replace("\u200b", " ").split()
        assert totals[3:] == (len("".join(words)), len(text), len(text.encode()), len(words))


@pytest.mark.parametrize(
    ("name", "text", "lost", "fragments"),
    [
        ("cl100k_base", "a 🦊", 0, 3),
        ("mistral-v1", "a 🦊", 0, 4),
        ("t5-small", "a 你好 b", 2, 0),
        ("t5-small", "ﬁne e\u0301", 0, 0),
        ("bert-base-uncased", "Hello WORLD", 0, 0),
        # An accent is lost in either spelling.
        ("bert-base-uncased", "café cafe\u0301", 2, 0),
        ("bert-base-cased", "café", 0, 0),
        # Both vowel signs are stripped, from the middle of the word and from its end.
        ("bert-base-uncased", "मेरे", 2, 0),
        # One unknown letter makes the whole word unknown.
        ("bert-base-uncased", "ab🦊 c", 3, 0),
        ("bert-base-uncased", "한", 0, 3),
        ("xlm-roberta-base", "a\u200bb", 0, 0),
    ],
)
def test_what_is_lost_and_what_is_a_fragment(name, text, lost, fragments):
    totals = tally(engine(name), [text]).totals()
    assert (totals.lost, totals.fragments) == (lost, fragments)


def test_letters_dropped_without_an_unknown_token_are_lost():
    assert tally(from_bytes("toy", toy_tokenizer_json()), ["abxy c"]).totals().lost == 2


def measured(lost=0, **counts):
    def one(tokens):
        details = np.zeros((6, len(tokens)), int)
        details[1:3, 0] = lost, 1000
        return Tally(np.array(tokens), np.array(tokens) > 0, details)

    tallies = {code: one(tokens) for code, tokens in counts.items()}
    plain = premiums({code: Language(code, code) for code in counts}, tallies, "en")
    return with_intervals(plain, tallies, "en")


@pytest.mark.parametrize(
    ("lost", "flagged", "usable"),
    [(10, False, 2), (11, True, 2), (100, True, 2), (101, True, None)],
)
def test_the_thresholds(lost, flagged, usable):
    found = measured(lost, en=[1], hi=[2])["hi"]
    assert (found.is_flagged, found.usable, found.low) == (flagged, usable, None)


def test_missing_rows_are_left_out_pairwise():
    found = measured(en=[10, 20, 0], hi=[30, 0, 99], fr=[10, 50, 99])
    assert [(found[c].value, found[c].left_out) for c in ("hi", "fr")] == [(3, 2), (2, 1)]


def test_the_bootstrap_is_paired():
    lengths = np.arange(1, 200)
    found = measured(en=lengths, hi=3 * lengths)["hi"]
    assert (found.low, found.high) == (3, 3)


@pytest.mark.parametrize("size", [500, 6_000])
def test_the_interval_agrees_with_the_delta_method(size):
    generator = np.random.default_rng(1)
    en = generator.integers(5, 60, size)
    hi = generator.poisson(2.5 * en) + 1
    found = measured(en=en, hi=hi)["hi"]
    error = np.std(hi - found.value * en) / en.mean() / size**0.5
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.1)
    assert measured(en=en, fr=en + 1, hi=hi)["hi"] == found


def test_workers_give_the_same_after_a_cancelled_run(monkeypatch):
    monkeypatch.setattr("tokviz.features.languages.tally._PORTION_BYTES", 40)
    lines = [f"line {n} " + "é" * (n % 7) if n % 11 else "" for n in range(1, 300)]
    text = from_typed([("en", "\n".join(lines)), ("fr", "\n".join(reversed(lines)))])
    recipe = Recipe("bytes", partial(load_named, "bytes"))

    async def interrupted():
        jobs, measurement = JobRunner(), Measurement(text)
        first = asyncio.create_task(measurement.run(jobs, recipe))
        while not measurement.share_done:
            await asyncio.sleep(0)
        first.cancel()
        await asyncio.wait([first])
        assert first.cancelled()
        assert measurement.share_done < 0.5
        try:
            return await measurement.run(jobs, recipe)
        finally:
            jobs.close()

    for code, found in asyncio.run(interrupted()).items():
        assert found.tokens.tolist() == [len(s.encode()) for s in unpack(text.columns[code])]
