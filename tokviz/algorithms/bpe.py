"""Byte-pair encoding: takes a word's symbols and the merge ranks, and returns each merge made."""

import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple

Rank = Callable[[str, str], int | None]
"""Gives the rank of the merge that joins two symbols, or None if there is no such merge."""


class Merge(NamedTuple):
    """Joins the ranges `[start, middle)` and `[middle, end)` of the word's original symbols."""

    start: int
    middle: int
    end: int
    symbol: str
    rank: int
    left_rank: int | None
    right_rank: int | None
    """These two rank the pairs that the new symbol makes with its neighbours."""


class Piece(NamedTuple):
    start: int
    end: int
    symbol: str


class Merging(NamedTuple):
    opening_ranks: list[int | None]
    """Each pair of neighbours has its rank here, as it was before any merge."""
    merges: list[Merge]
    pieces: list[Piece]


def merge_by_rank(symbols: Sequence[str], rank: Rank, prefix: str = "") -> Merging:
    """Of equal ranks, the leftmost goes first. A right half gives up its `prefix`, such as `##`.

    >>> ranks = {("l", "o"): 1, ("o", "w"): 2, ("lo", "w"): 3}
    >>> [m.symbol for m in merge_by_rank("lows", lambda *pair: ranks.get(pair)).merges]
    ['lo', 'low']
    """
    size = len(symbols)
    by_start = {i: Piece(i, i + 1, symbol) for i, symbol in enumerate(symbols)}
    by_end = {piece.end: piece for piece in by_start.values()}
    # With a heap, a word of thousands of letters takes no longer than a sentence of them.
    queue: list[tuple[int, Piece, Piece]] = []

    def offer(gap: int) -> int | None:
        if gap in (0, size):
            return None
        left, right = by_end[gap], by_start[gap]
        if (found := rank(left.symbol, right.symbol)) is not None:
            heapq.heappush(queue, (found, left, right))
        return found

    opening_ranks = [offer(gap) for gap in range(1, size)]
    merges = []
    while queue:
        lowest, left, right = heapq.heappop(queue)
        if by_start.get(left.start) is not left or by_start.get(right.start) is not right:
            continue  # One of the two has merged with its other neighbour since.
        start, middle, end = left.start, left.end, right.end
        symbol = left.symbol + right.symbol.removeprefix(prefix)
        del by_start[middle], by_end[middle]
        by_start[start] = by_end[end] = Piece(start, end, symbol)
        merges.append(Merge(start, middle, end, symbol, lowest, offer(start), offer(end)))
    return Merging(opening_ranks, merges, list(by_start.values()))
