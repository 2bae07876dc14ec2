"""Unigram's steps, for assets/shared/steps/lattice.js."""

import math
from typing import Any

from tokviz._wording import plural
from tokviz.algorithms.unigram import Edge, best_paths, viterbi
from tokviz.features.explore.word_replay import UnigramReplay, addition
from tokviz.render.spelling import Speller

_PATHS = 4
_TIE = 1e-4


def lattice_steps(replay: UnigramReplay, window: range, speller: Speller) -> dict[str, Any]:
    """The lattice between two places on the best path. Scores count from the first of them."""
    word, origin = replay.word, window.start
    edges = [edge for edge in replay.edges if edge.start in window and edge.end <= window.stop]
    opening = replay.best.arrivals[origin].score if origin else replay.opening
    best = viterbi(edges, opening, addition(replay.model))
    totals = {origin: 0.0} | {end: each.score - opening for end, each in best.arrivals.items()}
    number = {edge: index for index, edge in enumerate(edges)}

    def text(edge: Edge) -> str:
        return word[edge.start : edge.end]

    sentences = [
        f"The vocabulary has {plural(sum(not edge.unknown for edge in edges), 'piece')} for this, "
        "each with its log-probability. Viterbi finds the cut whose sum is highest."
    ]
    for end in range(origin + 1, window.stop + 1):
        edge = best.arrivals[end].edge
        rivals = sum(each.end == end for each in edges)
        among = (
            f"the best of {rivals} that end here" if rivals > 1 else "the only one that ends here"
        )
        piece = ("the unknown character " if edge.unknown else "") + speller.quoted(text(edge))
        added = f"{_score(totals[edge.start])} before it and {_score(edge.score)} make " * (
            edge.start > origin
        )
        sentences.append(
            f"To reach the end of {speller.quoted(word[max(origin, end - 24) : end])}, {piece} is "
            f"{among}: {added}<b>{_score(totals[end])}</b>."
        )
    total = totals[window.stop]
    others = [path for path in best_paths(edges, _PATHS) if list(path.edges) != best.path]
    sentences.append(
        f"Followed back from the end, the winners are the best path, at <b>{_score(total)}</b>."
        + " No other cut is possible." * (not others)
        + " Unknown characters in a row become one token."
        * any(o.kind == "unknown" and o.end - o.start > 1 for o in replay.outcomes)
    )
    paths = [(total, best.path), *((p.score, list(p.edges)) for p in others[: _PATHS - 1])]
    return {
        "kind": "lattice",
        "symbols": [speller.html(word[index]) for index in window],
        "edges": [
            {
                "start": edge.start - origin,
                "end": edge.end - origin,
                "html": speller.html(text(edge)),
                "score": _score(edge.score),
                "unknown": edge.unknown,
            }
            for edge in edges
        ],
        "arrivals": [
            {"edge": number[best.arrivals[end].edge], "score": _score(totals[end])}
            for end in range(origin + 1, window.stop + 1)
        ],
        "paths": [
            {
                "edges": [number[edge] for edge in path],
                "score": _score(score),
                "odds": _odds(total - score) if index else "best",
            }
            for index, (score, path) in enumerate(paths)
        ],
        "sentences": sentences,
    }


def _score(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def _odds(gap: float) -> str:
    if gap < _TIE:
        return "a tie"
    if gap > math.log(1e6):
        return "over a million times less likely"
    times = math.exp(gap)
    return f"{times:,.0f}× less likely" if times >= 10 else f"{times:.2f}× less likely"
