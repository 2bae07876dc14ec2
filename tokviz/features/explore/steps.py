"""From a word's replay to the steps and sentences that the browser plays, for each algorithm."""

import math
from html import escape
from itertools import pairwise
from typing import Any

from tokviz._wording import plural
from tokviz.algorithms.bpe import Merge
from tokviz.algorithms.unigram import Edge, best_paths, viterbi
from tokviz.algorithms.wordpiece import candidate
from tokviz.features.explore.replay import BpeReplay, UnigramReplay, WordPieceReplay, addition
from tokviz.render.spelling import Speller

_FIRST_MISSES = 2
_LAST_MISSES = 4
_ROUNDS_BEFORE_A_FAILURE = 8
_PATHS = 4
_TIE = 1e-4


def merge_steps(replay: BpeReplay, window: range, speller: Speller) -> dict[str, Any]:
    """The merges inside a window of symbols, whose ends no merge crosses."""
    model, merging, origin = replay.model, replay.merging, window.start
    merges = [m for m in merging.merges if m.start in window and m.end <= window.stop]
    opening = merging.opening_ranks[origin : max(origin, window.stop - 1)]
    symbols = {index: replay.symbols[index] for index in window}
    offered = {gap: rank for gap, rank in enumerate(opening, start=origin + 1) if rank is not None}

    unit = "byte" if model.byte_level else "character"
    sentences = [f"It starts as {plural(len(window), unit)}. {escape(model.ranked_by)}"]
    if replay.skipped:
        lacking = " ".join(map(speller.quoted, replay.skipped[:8]))
        sentences[0] += f" The vocabulary lacks {lacking}, which is dropped without a trace."
    for merge in merges:
        pair = (symbols[merge.start], symbols.pop(merge.middle))
        sentences.append(_narrate(merge, pair, list(offered.values()), speller))
        symbols[merge.start] = merge.symbol
        del offered[merge.middle]
        for gap, rank in ((merge.start, merge.left_rank), (merge.end, merge.right_rank)):
            offered.pop(gap, None)
            if rank is not None and origin < gap < window.stop:
                offered[gap] = rank
    pieces = list(symbols.values())
    reason = "no pair that is left has a rank" if len(pieces) > 1 else "one piece is left"
    sentences.append(f"After {plural(len(merges), 'merge')}, {reason}, so merging stops.")
    if merges:
        sentences[-1] += " Each merge shows its rank: the lowest goes first."
    return {
        "kind": "merges",
        "symbols": [speller.html(replay.symbols[index]) for index in window],
        "ranks": opening,
        "merges": [
            {
                "start": merge.start - origin,
                "middle": merge.middle - origin,
                "end": merge.end - origin,
                "html": speller.html(merge.symbol),
                "rank": merge.rank,
                "leftRank": merge.left_rank,
                "rightRank": merge.right_rank,
            }
            for merge in merges
        ],
        "stops": [_why_not(replay, left, right, speller) for left, right in pairwise(pieces)],
        "sentences": sentences,
        "lookUp": _look_up(replay, speller) if replay.looked_up else None,
    }


def _narrate(merge: Merge, pair: tuple[str, str], ranks: list[int], speller: Speller) -> str:
    joined = f"{' + '.join(map(speller.quoted, pair))} → {speller.quoted(merge.symbol)}"
    among = f"the lowest of {len(ranks)} on offer" if len(ranks) > 1 else "the only one on offer"
    ties = ranks.count(merge.rank)
    tie = f" {ties} pairs share it, and the first goes first." if ties > 1 else ""
    return f"{joined} has rank <b>{merge.rank:,}</b>, {among}.{tie}"


def _why_not(replay: BpeReplay, left: str, right: str, speller: Speller) -> str:
    joined = left + right.removeprefix(replay.model.prefix)
    pair = f"{speller.quoted(left)} + {speller.quoted(right)}"
    if replay.model.id_of(joined) is None:
        return f"{pair}: {speller.quoted(joined)} is not in the vocabulary."
    return f"{pair}: {speller.quoted(joined)} is a token, but no merge makes it from these two."


def _look_up(replay: BpeReplay, speller: Speller) -> dict[str, Any]:
    merging = replay.merging
    if len(merging.pieces) == 1:
        outcome = f"Merging would reach it too, in {plural(len(merging.merges), 'step')}."
    else:
        pieces = " ".join(speller.quoted(piece.symbol) for piece in merging.pieces[:8])
        outcome = f"Merging would never reach it: it would stop at {pieces}."
    return {
        "html": speller.html(replay.word),
        "sentence": (
            f"<b>Found whole.</b> The word is first looked up in the vocabulary. It is there as "
            f"id {replay.ids[0]}, so no merge runs. {outcome if len(replay.symbols) > 1 else ''}"
        ),
    }


def match_steps(
    replay: WordPieceReplay, window: range, speller: Speller, unknown: str
) -> dict[str, Any]:
    word, model = replay.word, replay.model
    if not replay.matches:
        sentence = (
            f"The word has {len(word):,} characters. One of over {model.max_chars:,} is not "
            f"tried at all, and becomes {speller.quoted(unknown)}."
        )
        return {"kind": "matches", "rounds": [], "failed": True, "sentences": [sentence]}
    failed = replay.matches[-1].piece is None
    matches = [match for match in replay.matches if match.start in window]
    if failed:
        matches = replay.matches[-_ROUNDS_BEFORE_A_FAILURE:]
    sentences = ["WordPiece tries the whole word, then drops a character at a time until it hits."]
    rounds = []
    for match in matches:
        ends = range(len(word), match.end, -1)
        skipped = ends[_FIRST_MISSES:-_LAST_MISSES] if len(ends) > 7 else range(0)
        tries: list[dict[str, Any]] = []
        for end in [*ends[:_FIRST_MISSES], skipped[0], *ends[-_LAST_MISSES:]] if skipped else ends:
            if end in skipped:
                tries.append({"outcome": "skipped", "html": f"{len(skipped):,} more misses"})
                sentences.append(f"The next {len(skipped):,} are not in the vocabulary either.")
            else:
                piece = candidate(word, match.start, end, model.prefix)
                tries.append({"outcome": "miss", "html": speller.html(piece, 20)})
                sentences.append(f"{speller.quoted(piece)} is not in the vocabulary.")
        if match.piece is not None:
            tries.append({"outcome": "hit", "html": speller.html(match.piece)})
            rest = candidate(word, match.end, len(word), model.prefix)
            then = f" The rest goes on as {speller.quoted(rest)}." if match.end < len(word) else ""
            sentences.append(
                f"{speller.quoted(match.piece)} is in the vocabulary, so it is taken.{then}"
            )
        rounds.append(tries)
    sentences.append(_conclusion(replay, speller, unknown))
    return {"kind": "matches", "rounds": rounds, "failed": failed, "sentences": sentences}


def _conclusion(replay: WordPieceReplay, speller: Speller, unknown: str) -> str:
    *found, last = replay.matches
    if last.piece is not None and not found:
        return "The whole word is in the vocabulary, so the first try hits."
    if last.piece is not None:
        misses = sum(len(replay.word) - match.end for match in replay.matches)
        return (
            f"Each piece was the longest that fits: {plural(len(replay.matches), 'hit')} after "
            f"{misses:,} {'miss' if misses == 1 else 'misses'}. WordPiece never goes back."
        )
    single = candidate(replay.word, last.start, last.start + 1, replay.model.prefix)
    wasted = " What was found before it is thrown away." if found else ""
    return (
        f"Not even {speller.quoted(single)} is in the vocabulary, so the whole word becomes "
        f"{speller.quoted(unknown)}.{wasted}"
    )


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
        addends = f"{_score(totals[edge.start])} before it and {_score(edge.score)} make "
        added = addends if edge.start > origin else ""
        sentences.append(
            f"To reach the end of {speller.quoted(word[max(origin, end - 24) : end])}, {piece} is "
            f"{among}: {added}<b>{_score(totals[end])}</b>."
        )
    total = totals[window.stop]
    others = [path for path in best_paths(edges, _PATHS) if list(path.edges) != best.path]
    sentences.append(
        f"Followed back from the end, the winners are the best path, at <b>{_score(total)}</b>."
    )
    if not others:
        sentences[-1] += " No other cut is possible."
    if any(each.kind == "unknown" and each.end - each.start > 1 for each in replay.outcomes):
        sentences[-1] += " Unknown characters in a row become one token."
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
