"""Unigram: takes a word and the scores of pieces, and returns the most probable ways to cut it."""

import heapq
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

Add = Callable[[float, float], float]


class Edge(NamedTuple):
    """A piece that occurs in the word, with its log-probability."""

    start: int
    end: int
    score: float
    unknown: bool = False


class Arrival(NamedTuple):
    """The best path to a place in the word has this summed score, and ends with this piece."""

    score: float
    edge: Edge


class Viterbi(NamedTuple):
    arrivals: dict[int, Arrival]
    path: list[Edge]


class Path(NamedTuple):
    score: float
    edges: tuple[Edge, ...]


def build_lattice(
    word: str, score: Callable[[str], float | None], longest: int, unknown_score: float
) -> list[Edge]:
    """Lists the pieces in the word by start. A character that is no piece gets an unknown edge."""
    edges = []
    for start in range(len(word)):
        for end in range(start + 1, min(len(word), start + longest) + 1):
            if (found := score(word[start:end])) is not None:
                edges.append(Edge(start, end, found))
            elif end == start + 1:
                edges.append(Edge(start, end, unknown_score, unknown=True))
    return edges


def viterbi(edges: Sequence[Edge], opening: float = 0.0, add: Add = operator.add) -> Viterbi:
    """Finds the best path through a lattice. In a tie, the longer last piece stays.

    Rounding decides between equally likely paths, so a caller that must match an engine passes
    the score that the engine has gathered before the lattice, and the engine's way to `add`.

    >>> scores = {"a": -2.0, "b": -2.0, "ab": -3.0}
    >>> [edge[:2] for edge in viterbi(build_lattice("aab", scores.get, 2, -9)).path]
    [(0, 1), (1, 3)]
    """
    if not edges:
        return Viterbi({}, [])
    first = edges[0].start
    arrivals: dict[int, Arrival] = {}
    for edge in edges:
        total = add(opening if edge.start == first else arrivals[edge.start].score, edge.score)
        if edge.end not in arrivals or total > arrivals[edge.end].score:
            arrivals[edge.end] = Arrival(total, edge)
    path = [arrivals[max(arrivals)].edge]
    while path[-1].start > first:
        path.append(arrivals[path[-1].start].edge)
    return Viterbi(arrivals, path[::-1])


def best_paths(edges: Sequence[Edge], count: int) -> list[Path]:
    """Returns the `count` most probable paths through a lattice, best first."""
    if not edges:
        return []
    ways = {edges[0].start: [Path(0.0, ())]}
    for edge in edges:
        longer = [Path(way.score + edge.score, (*way.edges, edge)) for way in ways[edge.start]]
        rivals = ways.get(edge.end, []) + longer
        ways[edge.end] = heapq.nlargest(count, rivals, key=operator.attrgetter("score"))
    return ways[max(ways)]
