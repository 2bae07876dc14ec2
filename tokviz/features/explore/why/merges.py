"""BPE's steps, for assets/explore/merge-tree.js."""

from html import escape
from itertools import pairwise
from typing import Any

from tokviz._wording import plural
from tokviz.algorithms.bpe import Merge
from tokviz.features.explore.word_replay import BpeReplay
from tokviz.render.spelling import Speller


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
    sentences.append(
        f"After {plural(len(merges), 'merge')}, "
        + ("no pair that is left has a rank" if len(pieces) > 1 else "one piece is left")
        + ", so merging stops."
        + " Each merge shows its rank: the lowest goes first." * bool(merges)
    )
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
    tie = f" {ties} pairs share it, and the first goes first." * (ties > 1)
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
            f"id {replay.ids[0]}, so no merge runs. {outcome * (len(replay.symbols) > 1)}"
        ),
    }
