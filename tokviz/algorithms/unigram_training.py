"""Takes word counts, and yields the steps that fit and prune a Unigram vocabulary for them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.tokenizers.spans import Integers, Mask

LONGEST_PIECE = 10
_EM_PASSES = 3
# A later pass that gains less log-likelihood than this is not taken: EM has converged.
_LEAST_GAIN = 0.01
# Left alone, EM drives a piece that the corpus does not need towards a probability of zero, and
# an unseen word may need it. So none falls below that of a piece used this many times.
_LEAST_USES = 0.05
Floats = NDArray[np.float64]

_NO_PIECE = -1


class Frame(NamedTuple):
    kind: Literal["seed", "em", "loss", "prune"]
    log_p: Floats
    """Each piece of the seed has a log-probability, which is minus infinity once it is pruned."""
    likelihood: float
    figures: Floats
    """These are occurrences for "seed", expected counts for "em", and otherwise losses."""
    pruned: list[int]
    """The piece with the least loss is first. A loss frame names those that the next removes."""


def seed_vocabulary(words: Mapping[str, int], size: int) -> dict[str, int]:
    """Counts every character, and up to `size` repeated substrings that cover the most text.

    >>> seed_vocabulary({"hug": 2, "pug": 1}, 2)
    {'h': 2, 'u': 3, 'g': 3, 'p': 1, 'hug': 2, 'ug': 3}
    """
    counts: Counter[str] = Counter()
    for word, weight in words.items():
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + LONGEST_PIECE) + 1):
                counts[word[start:end]] += weight
    longer = [piece for piece, count in counts.items() if len(piece) > 1 and count > 1]
    longer.sort(key=lambda piece: -counts[piece] * len(piece))
    kept = [*(piece for piece in counts if len(piece) == 1), *longer[:size]]
    return {piece: counts[piece] for piece in kept}


def learn_unigram(
    words: Mapping[str, int], seed: Mapping[str, int], vocab_size: int, share: float
) -> Iterator[Frame]:
    """Each round prunes a `share` of the longer pieces, until `vocab_size` pieces are left."""
    lattices = Lattices(words, list(seed))
    is_longer = np.array([len(piece) > 1 for piece in seed])
    occurrences = np.array(list(seed.values()), np.float64)
    alive = np.ones(len(seed), bool)
    floor = _LEAST_USES / max(len(seed), occurrences[~is_longer].sum())
    log_p = likeliest(occurrences, alive, floor)
    counts, likelihood = lattices.expected_counts(log_p)
    yield Frame("seed", log_p, likelihood, occurrences, [])
    while True:
        for done in range(_EM_PASSES):
            fitted = likeliest(counts, alive, floor)
            expected, better = lattices.expected_counts(fitted)
            if done and better - likelihood < _LEAST_GAIN:
                break
            yield Frame("em", fitted, better, counts, [])
            log_p, counts, likelihood = fitted, expected, better
        candidates = np.flatnonzero(alive & is_longer)
        doomed = min(math.ceil(len(candidates) * share), int(alive.sum()) - vocab_size)
        if doomed <= 0:
            return
        losses = lattices.losses(log_p)
        pruned = candidates[np.argsort(losses[candidates], kind="stable")[:doomed]].tolist()
        yield Frame("loss", log_p, likelihood, losses, pruned)
        alive[pruned] = False
        # The other pieces keep their probabilities until EM shares out what was freed.
        log_p = np.where(alive, log_p, -np.inf)
        counts, likelihood = lattices.expected_counts(log_p)
        yield Frame("prune", log_p, likelihood, losses, pruned)


def likeliest(counts: Floats, alive: Mask, floor: float) -> Floats:
    """This M-step returns the log-probabilities that best fit the counts, none below `floor`."""
    free = alive.copy()
    while True:
        scale = (1 - floor * (alive.sum() - free.sum())) / counts[free].sum()
        if not (too_low := free & (counts * scale < floor)).any():
            return np.where(alive, np.log(np.maximum(counts * scale, floor)), -np.inf)
        free &= ~too_low


class Lattices:
    """Runs the forward-backward algorithm on all the words of a corpus at once, in logarithms.

    The words lie end to end, longest first, so that each position is one step for them all.

    `log_p` has a log-probability for each piece, and minus infinity for one that is gone.
    """

    def __init__(self, words: Mapping[str, int], pieces: Sequence[str]) -> None:
        ordered = sorted(words, key=len, reverse=True)
        numbers = {piece: number for number, piece in enumerate(pieces)}
        widths = range(1, max(map(len, pieces)) + 1)
        self._size = len(pieces)
        self._weights = np.array([words[word] for word in ordered], np.float64)
        self._lengths = np.array([len(word) for word in ordered])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._word_at = np.repeat(np.arange(len(ordered)), self._lengths)
        # Each symbol has a row, which holds the piece of each width that ends on that symbol.
        self._ending = np.array(
            [
                [
                    numbers.get(word[end - w : end], _NO_PIECE) if w <= end else _NO_PIECE
                    for w in widths
                ]
                for word in ordered
                for end in range(1, len(word) + 1)
            ],
            np.int32,
        )
        self._places, self._extents = np.nonzero(self._ending != _NO_PIECE)
        self._pieces = self._ending[self._places, self._extents]
        # With each word also laid out backwards, the backward pass can run as a forward one.
        self._mirror = (2 * self._starts + self._lengths - 1)[self._word_at] - np.arange(
            len(self._ending)
        )
        self._backwards = np.full_like(self._ending, _NO_PIECE)
        self._backwards[self._mirror[self._places - self._extents], self._extents] = self._pieces

    def expected_counts(self, log_p: Floats) -> tuple[Floats, float]:
        """Returns each piece's expected uses over all cuts, and the corpus's log-likelihood."""
        forward, backward = (self._sums(table, log_p) for table in (self._ending, self._backwards))
        totals = forward[self._starts + self._lengths - 1]
        words, last = self._word_at[self._places], self._places
        first = last - self._extents
        before = np.where(first > self._starts[words], forward[first - 1], 0)
        has_rest = last + 1 < self._starts[words] + self._lengths[words]
        after = np.where(has_rest, backward[self._mirror[last] - 1], 0)
        marginals = np.exp(before + log_p[self._pieces] + after - totals[words])
        counts = np.bincount(self._pieces, marginals * self._weights[words], self._size)
        return counts.astype(np.float64), float(totals @ self._weights)

    def losses(self, log_p: Floats) -> Floats:
        """Returns the log-likelihood that is lost without each piece of two symbols or more."""
        totals = self._sums(self._ending, log_p)[self._starts + self._lengths - 1]
        removable = (self._extents > 0) & np.isfinite(log_p[self._pieces])
        pairs = np.unique(
            self._word_at[self._places[removable]] * self._size + self._pieces[removable]
        )
        words, removed = np.divmod(pairs, self._size)
        without = np.zeros(len(pairs))
        for _, sums in self._forward(self._ending, log_p, words, removed):
            without[: len(sums)] = sums
        falls = np.maximum(totals[words] - without, 0) * self._weights[words]
        return np.bincount(removed, falls, self._size).astype(np.float64)

    def _sums(self, table: Integers, log_p: Floats) -> Floats:
        """Returns for each symbol the log-probability of its word up to and including it."""
        found = np.empty(len(table))
        for places, sums in self._forward(table, log_p, np.arange(len(self._starts))):
            found[places] = sums
        return found

    def _forward(
        self, table: Integers, log_p: Floats, words: Integers, removed: Integers | None = None
    ) -> Iterator[tuple[Integers, Floats]]:
        """Yields the forward sums position by position, for the `words` that are long enough."""
        scores = np.append(log_p, -np.inf)
        recent = np.full((len(words), table.shape[1]), -np.inf)
        recent[:, 0] = 0
        starts, lengths = self._starts[words], self._lengths[words]
        for position in range(lengths.max(initial=0)):
            active = int(np.count_nonzero(lengths > position))
            places = starts[:active] + position
            pieces = table[places]
            if removed is not None:
                pieces[pieces == removed[:active, None]] = _NO_PIECE
            ways = recent[:active] + scores[pieces]
            best = ways.max(axis=1)
            sums = best + np.log(np.exp(ways - best[:, None]).sum(axis=1))
            recent = np.column_stack((sums, recent[:active, :-1]))
            yield places, sums
