"""Takes word counts, and yields the merges that BPE or WordPiece learns from them.

BPE merges the most frequent pair. WordPiece divides a pair's count by those of its two symbols.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tokviz.tokenizers.spans import Integers

RANKED = 8
_NOWHERE = -1


class Pair(NamedTuple):
    left: str
    right: str
    occurrences: int
    left_count: int
    right_count: int

    @property
    def score(self) -> float:
        """WordPiece merges the pair for which this is highest."""
        return self.occurrences / (self.left_count * self.right_count)


class Step(NamedTuple):
    ranked: list[Pair]
    """The best pairs are listed in order, so the winner is first."""
    distinct_pairs: int
    ties: int
    """This many pairs are as good as the winner, itself included."""
    symbol: str
    gaps: list[int]
    """The merge closed these gaps. Gap `i` is before symbol `i` of all the words end to end."""
    merged: int
    """This many occurrences were merged. It leaves out those that overlap, as in "aaa"."""

    @property
    def winner(self) -> Pair:
        return self.ranked[0]


def opening_symbols(word: str, prefix: str = "") -> list[str]:
    return [word[0], *(prefix + char for char in word[1:])]


def learn_merges(words: Mapping[str, int], prefix: str = "", min_count: int = 1) -> Iterator[Step]:
    """Merges until no pair occurs `min_count` times. With a `prefix` like `##`, it is WordPiece.

    Of equally good pairs, the one that occurs first wins.

    >>> [step.symbol for step in learn_merges({"low": 3, "lower": 1, "lowest": 1}, min_count=2)]
    ['lo', 'low', 'lowe']
    """
    corpus = PairCounts([(opening_symbols(word, prefix), count) for word, count in words.items()])
    while True:
        counts, firsts, lefts, rights = corpus.columns()
        scores = np.where(counts >= min_count, counts, 0.0)
        if prefix:
            scores /= np.maximum(lefts * rights, 1)
        if not scores.any():
            return
        threshold = np.partition(scores, -RANKED)[-RANKED] if len(scores) > RANKED else 0
        best = np.flatnonzero((scores >= threshold) & (scores > 0))
        best = best[np.lexsort((firsts[best], -scores[best]))[:RANKED]]
        ranked = [
            Pair(*corpus.names(row), int(counts[row]), int(lefts[row]), int(rights[row]))
            for row in best.tolist()
        ]
        ties = int(np.count_nonzero(scores == scores[best[0]]))
        distinct = int(np.count_nonzero(counts))
        symbol = ranked[0].left + ranked[0].right.removeprefix(prefix)
        yield Step(ranked, distinct, ties, symbol, *corpus.merge(int(best[0]), symbol))


class PairCounts:
    """Keeps the counts of neighbouring pairs up to date, so a merge costs only what it touches.

    The words are a linked list of symbols. Each distinct pair has a row, and an occurrence of it
    goes by the place of its left symbol.
    """

    def __init__(self, words: Sequence[tuple[Sequence[str], int]]) -> None:
        self._names: list[str] = []
        self._numbers: dict[str, int] = {}
        self._symbol_counts = array("q")
        self._rows: dict[tuple[int, int], int] = {}
        self._places: list[set[int]] = []
        self._lefts, self._rights, self._counts, self._firsts = (array("q") for _ in range(4))
        self._moved: set[int] = set()

        self._symbols: list[int] = []
        self._weights: list[int] = []
        self._previous: list[int] = []
        self._next: list[int] = []
        for symbols, weight in words:
            start, stop = len(self._symbols), len(self._symbols) + len(symbols)
            self._symbols += map(self._number, symbols)
            self._weights += [weight] * len(symbols)
            self._previous += [_NOWHERE, *range(start, stop - 1)]
            self._next += [*range(start + 1, stop), _NOWHERE]
        for place, symbol in enumerate(self._symbols):
            self._symbol_counts[symbol] += self._weights[place]
            self._add(place)

    def columns(self) -> tuple[Integers, Integers, Integers, Integers]:
        """Returns each pair's count, its first place, and the counts of its two symbols."""
        for row in self._moved:
            self._firsts[row] = min(self._places[row], default=len(self._symbols))
        self._moved.clear()
        symbol_counts = np.array(self._symbol_counts)
        lefts, rights = (symbol_counts[np.array(side)] for side in (self._lefts, self._rights))
        return np.array(self._counts), np.array(self._firsts), lefts, rights

    def names(self, row: int) -> tuple[str, str]:
        return self._names[self._lefts[row]], self._names[self._rights[row]]

    def merge(self, row: int, name: str) -> tuple[list[int], int]:
        """Merges a pair from left to right. Returns the right halves' places and summed weight."""
        joined, gaps, merged = self._number(name), [], 0
        for place in sorted(self._places[row]):
            if place not in self._places[row]:  # This occurrence overlapped the one just merged.
                continue
            before, partner = self._previous[place], self._next[place]
            for each in (before, place, partner):
                self._remove(each)
            self._symbols[place] = joined
            self._next[place] = after = self._next[partner]
            if after != _NOWHERE:
                self._previous[after] = place
            self._add(before)
            self._add(place)
            gaps.append(partner)
            merged += self._weights[place]
        self._symbol_counts[self._lefts[row]] -= merged
        self._symbol_counts[self._rights[row]] -= merged
        self._symbol_counts[joined] += merged
        return gaps, merged

    def _number(self, name: str) -> int:
        if name not in self._numbers:
            self._numbers[name] = len(self._names)
            self._names.append(name)
            self._symbol_counts.append(0)
        return self._numbers[name]

    def _add(self, place: int) -> None:
        if place == _NOWHERE or (partner := self._next[place]) == _NOWHERE:
            return
        pair = (self._symbols[place], self._symbols[partner])
        row = self._rows.setdefault(pair, len(self._places))
        if row == len(self._places):
            self._places.append(set())
            self._lefts.append(pair[0])
            self._rights.append(pair[1])
            self._counts.append(0)
            self._firsts.append(place)
        elif place < self._firsts[row]:
            self._firsts[row] = place
        self._places[row].add(place)
        self._counts[row] += self._weights[place]

    def _remove(self, place: int) -> None:
        if place == _NOWHERE or (partner := self._next[place]) == _NOWHERE:
            return
        row = self._rows[self._symbols[place], self._symbols[partner]]
        self._places[row].remove(place)
        self._counts[row] -= self._weights[place]
        if self._firsts[row] == place:
            self._moved.add(row)
