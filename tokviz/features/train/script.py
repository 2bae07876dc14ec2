"""From a corpus to the script that the browser plays. assets/train/script.d.ts describes it.

Symbols are numbered, and each gap in a word holds the step that closes it. The corpus at any step
follows from that, so no step repeats it.
"""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tokviz._limits import MAX_ANIMATED_MERGES
from tokviz.algorithms.merge_training import opening_symbols
from tokviz.algorithms.unigram_training import Frame
from tokviz.features.train.tokenizer_file import unknown_token
from tokviz.features.train.training import (
    TITLES,
    MergeTraining,
    Setup,
    UnigramTraining,
    first_difference,
    train,
    train_merges,
)
from tokviz.render.markup import line_html
from tokviz.render.spelling import Speller
from tokviz.tokenizers.workings import UNKNOWN_PENALTY

_RANKED = 8
_EDITED_ROWS = 200  # The table in assets/train/count-table.js holds this many.
_UNIGRAM_WORDS = 60
_UNIGRAM_SYMBOLS = 100


def script_for(text: str, setup: Setup) -> dict[str, Any]:
    training = train(text, setup, MAX_ANIMATED_MERGES)
    corpus = training.corpus
    if isinstance(training, UnigramTraining):
        symbols, own = training.pieces, _unigram(training)
    else:
        symbols, own = training.vocabulary, _merges(training)
    names = list(map(corpus.name, symbols))
    return own | {
        "title": TITLES[setup.algorithm],
        "setup": asdict(setup) | {"prefix": setup.prefix, "joiner": corpus.joiner},
        "names": names,
        "labels": [_label(name, setup) for name in names],
        "unknown": unknown_token(setup, set(names)),
        "distinctWords": len(corpus.words),
        "totalWords": sum(corpus.words.values()),
        "table": corpus.table and corpus.table[: _EDITED_ROWS + 1],
        "stopped": training.stopped,
    }


def _label(name: str, setup: Setup) -> str:
    body = name.removesuffix(setup.marker)
    if setup.unit == "events":
        html = line_html(body.strip(), reveal=False, limit=80)
    else:
        markers = (setup.prefix, "▁" if setup.words == "sentencepiece" else "")
        html = Speller(tuple(filter(None, markers)), setup.unit == "bytes").html(body, 40)
    ending = f'<b class="tv-marker tv-continues">{line_html(setup.marker)}</b>'
    return html if body == name else html + ending


def _merges(training: MergeTraining) -> dict[str, Any]:
    corpus, prefix = training.corpus, training.setup.prefix
    number = {symbol: index for index, symbol in enumerate(training.vocabulary)}
    closes = [0] * sum(map(len, corpus.words))
    for index, step in enumerate(training.steps, start=1):
        for gap in step.gaps:
            closes[gap] = index
    words, start = [], 0
    for word, weight in corpus.words.items():
        symbols = [number[symbol] for symbol in opening_symbols(word, prefix)]
        words.append(
            {"count": weight, "symbols": symbols, "closes": closes[start : start + len(word)]}
        )
        start += len(word)
    return {
        "kind": "merges",
        "alphabet": len(training.alphabet),
        "length": corpus.length,
        "words": words,
        "steps": [
            {
                "ranked": [
                    (number[left], number[right], *rest) for left, right, *rest in step.ranked
                ],
                "pairs": step.distinct_pairs,
                "ties": step.ties,
                "symbol": number[step.symbol],
                "merged": step.merged,
            }
            for step in training.steps
        ],
        "beside": _beside_bpe(training) if prefix else None,
    }


def _beside_bpe(training: MergeTraining) -> dict[str, Any]:
    setup = replace(training.setup, algorithm="bpe", stop="merges", limit=len(training.steps))
    bpe = train_merges(training.corpus, setup, MAX_ANIMATED_MERGES)
    return {
        "partsAt": first_difference(training, bpe),
        "merges": [
            (
                *(_label(bpe.corpus.name(half), setup) for half in step.winner[:2]),
                step.winner.occurrences,
            )
            for step in bpe.steps
        ],
    }


def _unigram(training: UnigramTraining) -> dict[str, Any]:
    number = {piece: index for index, piece in enumerate(training.pieces)}
    words = list(training.corpus.words.items())
    if len(words) > _UNIGRAM_WORDS:
        words = sorted(words, key=lambda item: -item[1])[:_UNIGRAM_WORDS]
    frames: list[dict[str, Any]] = []
    for frame in training.frames:
        # Finding the losses changes no probability.
        scores = None if frame.kind == "loss" else list(training.scores(frame).values())
        alive = np.isfinite(frame.log_p)
        losses = frame.figures[alive].round(9).tolist() if frame.kind == "loss" else None
        frames.append(
            {
                "kind": frame.kind,
                "scores": scores,
                "likelihood": frame.likelihood,
                "pruned": frame.pruned,
                "ranked": [] if frame.pruned else _most_used(frame),
                "losses": losses,
            }
        )
    return {
        "kind": "unigram",
        "alphabet": sum(len(piece) == 1 for piece in training.pieces),
        "widths": [len(piece) for piece in training.pieces],
        "words": [
            {
                "count": weight,
                "symbols": [number[char] for char in word[:_UNIGRAM_SYMBOLS]],
                "isCut": len(word) > _UNIGRAM_SYMBOLS,
            }
            for word, weight in words
        ],
        "frames": frames,
        "unknownPenalty": UNKNOWN_PENALTY,
    }


def _most_used(frame: Frame) -> list[tuple[int, float]]:
    order = np.argsort(-frame.figures, kind="stable")[:_RANKED].tolist()
    return [(i, float(frame.figures[i])) for i in order if np.isfinite(frame.log_p[i])]
