import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import all_cuts
from tokviz.algorithms.unigram_training import Lattices, learn_unigram, seed_vocabulary

corpora = st.dictionaries(
    st.text("abc", min_size=1, max_size=7), st.integers(1, 9), min_size=1, max_size=5
)


def enumerated(words, scores):
    """Expected counts and the log-likelihood, from a list of every cut of every word."""
    counts, likelihood = Counter(), 0
    for word, weight in words.items():
        cuts = {cut: math.exp(total) for cut, total in all_cuts(word, scores).items()}
        likelihood += weight * math.log(sum(cuts.values()))
        for cut, probability in cuts.items():
            for piece in cut:
                counts[piece] += weight * probability / sum(cuts.values())
    return counts, likelihood


@given(corpora, st.randoms(use_true_random=False))
def test_marginals_and_losses_equal_an_enumeration(words, random):
    pieces = list(seed_vocabulary(words, 12))
    gone = {piece for piece in pieces if len(piece) > 1 and random.random() < 0.2}
    scores = {piece: random.uniform(-6, -1) for piece in pieces if piece not in gone}
    lattices, log_p = Lattices(words, pieces), np.array([scores.get(p, -np.inf) for p in pieces])
    expected, likelihood = enumerated(words, scores)
    counts, found = lattices.expected_counts(log_p)
    assert found == pytest.approx(likelihood)
    assert counts.tolist() == pytest.approx([expected[piece] for piece in pieces])
    for piece, loss in zip(pieces, lattices.losses(log_p), strict=True):
        without = {each: score for each, score in scores.items() if each != piece or len(each) == 1}
        assert loss == pytest.approx(likelihood - enumerated(words, without)[1], abs=1e-9)


@given(corpora, st.integers(1, 8), st.sampled_from([0.1, 0.25, 0.9]))
def test_em_never_falls_and_pruning_takes_the_least_missed(words, size, share):
    seed = seed_vocabulary(words, 30)
    is_longer = np.array([len(piece) > 1 for piece in seed])
    frames = list(learn_unigram(words, seed, size, share))
    for before, frame in pairwise(frames):
        alive = np.isfinite(frame.log_p)
        assert np.exp(frame.log_p).sum() == pytest.approx(1) or frame.kind == "prune"
        assert alive[~is_longer].all()
        assert frame.log_p[alive].min() > -10
        if frame.kind == "em":
            assert frame.likelihood >= before.likelihood - 1e-9
        if frame.kind == "prune":
            assert frame.likelihood <= before.likelihood + 1e-9
            kept = frame.figures[alive & is_longer]
            assert frame.figures[frame.pruned].max() <= kept.min(initial=np.inf)
            assert len(frame.pruned) <= math.ceil(share * (len(kept) + len(frame.pruned)))
    left = np.isfinite(frames[-1].log_p).sum()
    assert left == min(len(seed), max(size, (~is_longer).sum()))
