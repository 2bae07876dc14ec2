"""One word through a model's real vocabulary, by our own algorithms."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tokviz.algorithms.bpe import Merging, merge_by_rank
from tokviz.algorithms.unigram import Add, Edge, Viterbi, build_lattice, viterbi
from tokviz.algorithms.wordpiece import Match, match_longest
from tokviz.tokenizers.workings import BpeModel, UnigramModel, Vocabulary, Word, WordPieceModel


class Outcome(NamedTuple):
    """What a stretch of the word's symbols came to."""

    start: int
    end: int
    ids: tuple[int, ...]
    kind: Literal["piece", "bytes", "unknown"] = "piece"


@dataclass(frozen=True)
class WordReplay:
    """With no more than this, a special or added token: the model never saw it."""

    word: str
    outcomes: list[Outcome]

    @property
    def ids(self) -> list[int]:
        return [token_id for outcome in self.outcomes for token_id in outcome.ids]


@dataclass(frozen=True)
class BpeReplay(WordReplay):
    model: BpeModel
    symbols: list[str]
    skipped: list[str]
    """Symbols that the vocabulary lacks and has no stand-in for."""
    merging: Merging
    looked_up: bool
    """The word was found whole, so `merging` is only what merging would have done."""


@dataclass(frozen=True)
class WordPieceReplay(WordReplay):
    model: WordPieceModel
    matches: list[Match]
    """Empty for a word over the model's limit, which is not tried."""


@dataclass(frozen=True)
class UnigramReplay(WordReplay):
    model: UnigramModel
    edges: list[Edge]
    opening: float
    best: Viterbi


def replay_words(model: Vocabulary, words: Iterable[Word]) -> Iterable[WordReplay]:
    for word in words:
        opening = 0.0
        if word.reserved_id is not None:
            yield WordReplay(word.text, [Outcome(0, len(word.text), (word.reserved_id,))])
            continue
        for part in model.parts(word.text):
            if isinstance(model, BpeModel):
                yield _bpe(model, part)
            elif isinstance(model, WordPieceModel):
                yield _wordpiece(model, part)
            elif isinstance(model, UnigramModel):
                replay = _unigram(model, part, opening)
                opening = replay.best.arrivals[len(part)].score
                yield replay


def _bpe(model: BpeModel, word: str) -> BpeReplay:
    symbols = [word[0], *(model.prefix + char for char in word[1:])]
    symbols[-1] += model.suffix
    skipped = []
    if model.unknown_id is None and not model.byte_fallback:
        skipped = [symbol for symbol in dict.fromkeys(symbols) if model.id_of(symbol) is None]
        symbols = [symbol for symbol in symbols if symbol not in skipped]
    merging = merge_by_rank(symbols, model.rank, model.prefix)
    whole = model.id_of(word) if model.looks_up_words else None
    if whole is not None:
        outcomes = [Outcome(0, len(symbols), (whole,))]
    else:
        outcomes = _outcomes(model, merging.pieces)
    return BpeReplay(word, outcomes, model, symbols, skipped, merging, whole is not None)


def _wordpiece(model: WordPieceModel, word: str) -> WordPieceReplay:
    matches = []
    if len(word) <= model.max_chars:
        matches = match_longest(
            word, lambda piece: model.id_of(piece) is not None, model.prefix, model.longest
        )
    if matches and matches[-1].piece is not None:
        outcomes = _outcomes(model, [(start, end, piece or "") for start, end, piece in matches])
    else:
        outcomes = [Outcome(0, len(word), _unknown(model), "unknown")]
    return WordPieceReplay(word, outcomes, model, matches)


def _unigram(model: UnigramModel, word: str, opening: float) -> UnigramReplay:
    edges = build_lattice(word, model.score, model.longest, model.unknown_score)
    best = viterbi(edges, opening, addition(model))
    pieces = [(edge.start, edge.end, word[edge.start : edge.end]) for edge in best.path]
    return UnigramReplay(word, _outcomes(model, pieces), model, edges, opening, best)


def addition(model: UnigramModel) -> Add:
    return _add_in_32_bits if model.single_precision else operator.add


def _add_in_32_bits(a: float, b: float) -> float:
    return float(np.float32(a + b))


def _outcomes(model: Vocabulary, pieces: Iterable[tuple[int, int, str]]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for start, end, piece in pieces:
        found = model.id_of(piece)
        if found is not None and (found != model.unknown_id or not model.fuses_unknown):
            outcomes.append(Outcome(start, end, (found,)))
        elif found is None and (octets := _byte_tokens(model, piece)):
            outcomes.append(Outcome(start, end, octets, "bytes"))
        elif model.fuses_unknown and outcomes and outcomes[-1].kind == "unknown":
            outcomes[-1] = outcomes[-1]._replace(end=end)
        else:
            outcomes.append(Outcome(start, end, _unknown(model), "unknown"))
    return outcomes


def _byte_tokens(model: Vocabulary, piece: str) -> tuple[int, ...]:
    """Empty unless the vocabulary has a token for each of the bytes."""
    found = [model.id_of(f"<0x{byte:02X}>") for byte in piece.encode() if model.byte_fallback]
    return () if None in found else tuple(i for i in found if i is not None)


def _unknown(model: Vocabulary) -> tuple[int, ...]:
    return () if model.unknown_id is None else (model.unknown_id,)
