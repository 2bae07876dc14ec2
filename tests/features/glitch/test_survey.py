import csv
from functools import cache

import numpy as np
import pytest

from tests import checkpoints as toy
from tests.support import SHARED, engine
from tokviz import InputError, TokvizError
from tokviz.features.glitch.model import shipped, spelling
from tokviz.features.glitch.survey import CATEGORIES, classify, nearest, survey
from tokviz.features.glitch.verification import controls_for, verify
from tokviz.files.checkpoints import in_folder
from tokviz.files.download import no_progress
from tokviz.models.weights import BUILT_IN, source_of
from tokviz.tokenizers.tokenizer_files import from_bytes


@cache
def fresh(name):
    hub = source_of(name).hub
    try:
        embeddings = hub.kept() or hub.download(hub.plan(), no_progress)
    except TokvizError as error:
        pytest.skip(f"{name}'s embeddings cannot be fetched: {error}")
    return embeddings, survey(engine(name), embeddings)


def toy_survey(folder, files):
    return survey(from_bytes("toy", toy.tokenizer_json()), in_folder(toy.save(folder, files)))


def test_gpt2_matches_land_and_bartolo():
    table = SHARED / "reference" / "gpt2_glitch_published.csv"
    if not table.is_file():
        pytest.skip(f"{table.name} is not in ../shared/reference")
    rows, (_, found) = list(csv.DictReader(table.read_text().splitlines())), fresh("gpt2")
    indicator = found.measures[found.indicator][[int(row["id"]) for row in rows]]
    np.testing.assert_allclose(indicator, [float(r["indicator"]) for r in rows], rtol=0, atol=1e-5)
    confirmed = {int(r["id"]) for r in rows if (r["group"], r["verified"]) == ("candidate", "1")}
    assert (len(rows), len(confirmed)) == (97, 31)
    assert confirmed <= set(found.ranked()[:50].tolist())
    assert confirmed.isdisjoint(found.ranked("norm")[:100].tolist())


def test_what_the_page_teaches_about_gpt2():
    _, found = fresh("gpt2")
    assert [spelling(engine("gpt2"), i) for i in found.ranked("norm")[:3]] == [" at", " in", " on"]
    assert found.unused == {"bytes": list(range(177, 188))}
    assert (spelling(engine("gpt2"), 43453), found.rank(43453)) == (" SolidGoldMagikarp", 208)


@pytest.mark.parametrize(
    ("name", "indicator"), [*zip(BUILT_IN, ["unused", "norm", "centroid"], strict=True)]
)
def test_shipped_figures_equal_a_fresh_computation(name, indicator):
    (embeddings, found), subject = fresh(name), shipped(name)
    stored = subject.survey
    assert (stored.indicator, stored.unused, stored.width) == (indicator, found.unused, found.width)
    assert np.array_equal(stored.categories, found.categories)
    assert stored.measures.keys() == found.measures.keys()
    for measure, values in found.measures.items():
        np.testing.assert_allclose(stored.measures[measure], values, rtol=1e-5, atol=1e-5)
    for token in (1_000, 30_000):
        expected = nearest(embeddings.matrix, found.measures["norm"], token)
        np.testing.assert_allclose(subject.neighbours(token), expected, rtol=0, atol=1e-3)
    assert subject.quoted == {token: spelling(engine(name), token) for token in subject.quoted}
    for ranking in ("indicator", "norm", "centroid"):
        trials, top = subject.trials[stored.measure(ranking)], stored.ranked(ranking)[:50].tolist()
        assert [trial.candidate.token for trial in trials] == top
        assert [trial.control.token for trial in trials] == controls_for(engine(name), stored, top)


@pytest.mark.torch
def test_shipped_answers_equal_gpt2s_own():
    source, subject = source_of("gpt2"), shipped("gpt2")
    stored = subject.trials["unused"][:3]
    tokens = [trial.candidate.token for trial in stored]
    again = verify(source.repo, source.revision, engine("gpt2"), subject.survey, tokens)
    for old, new in zip(stored, again, strict=True):
        for side in ("candidate", "control"):
            before, now = getattr(old, side), getattr(new, side)
            assert (now.token, now.answer) == (before.token, before.answer)
            assert now.probability == pytest.approx(before.probability, rel=0.01)
        assert new.candidate.probability < 1e-6 < 0.1 < new.control.probability


@pytest.mark.parametrize("tied", [False, True])
def test_a_planted_glitch_comes_first(tied, tmp_path):
    found = toy_survey(tmp_path, toy.model_files(tied=tied, dtype="BF16", sharded=True))
    assert (found.ranked()[0], found.is_weak) == (toy.GLITCH, False)
    assert (found.ranked("norm")[0] == toy.GLITCH) is not tied
    assert found.unused == {"bytes": [*range(245, 256)], "padding": [*range(toy.TOKENS, toy.ROWS)]}
    rows = (97, toy.GLITCH, toy.UNREACHABLE, toy.PARTIAL, toy.SPECIAL, toy.TOKENS)
    kinds = ["byte", "ordinary", "unreachable", "partial", "special", "padding"]
    assert [*map(found.category, rows)] == kinds
    weights = toy.weights(tied=tied)
    distances = np.linalg.norm(weights - weights[: toy.TOKENS].mean(axis=0), axis=1)
    np.testing.assert_allclose(found.measures["centroid"], distances, rtol=0.02, atol=0.02)


def test_unused_rows_that_are_zero_leave_the_ranking_weak(tmp_path):
    weights = toy.weights(tied=True)
    weights[245:256] = weights[toy.TOKENS :] = 0
    found = toy_survey(tmp_path, {"model.safetensors": toy.safetensors({toy.INPUT: weights})})
    assert (found.is_weak, found.unused) == (True, {})


def test_a_tokenizer_of_another_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="do not belong together"):
        toy_survey(tmp_path, {"model.safetensors": toy.safetensors({toy.INPUT: np.ones((99, 4))})})


@pytest.mark.parametrize(
    ("name", "kinds", "unused"),
    [
        ("bert-base-uncased", {"##ing": 0, "[unused0]": 4, "##=": 3}, {"slots": 994}),
        ("mistral-v1", {"ing": 0, "▁the": 0, "a": 0, "<0x41>": 1, "<s>": 4}, {"bytes": 11}),
    ],
)
def test_pieces_that_continue_a_word_are_reachable(name, kinds, unused):
    size = engine(name).vocab_size
    found, rows = classify(engine(name), size)
    by_piece = {engine(name).piece(row): found[row] for row in range(size)}
    assert {piece: by_piece[piece] for piece in kinds} == kinds
    assert {kind: len(each) for kind, each in rows.items()} == unused
    assert np.mean(found == CATEGORIES.index("unreachable")) < 0.02


def test_a_shared_tokenizer_does_not_lend_its_embeddings():
    assert source_of("openai-community/gpt2") == source_of("GPT-2")
    for name in ("GPT-3", "r50k_base", "BART", "cl100k_base"):
        with pytest.raises(InputError, match="There are no embeddings for"):
            source_of(name)
