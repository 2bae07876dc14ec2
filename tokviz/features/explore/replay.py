"""From a token to its word, replayed by our own algorithms on the model's real vocabulary.

A replay that does not come to the engine's own ids is withheld.
"""

import operator
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tokviz._limits import MAX_REPLAYED_BYTES
from tokviz.algorithms.bpe import Merging, merge_by_rank
from tokviz.algorithms.unigram import Add, Edge, Viterbi, build_lattice, viterbi
from tokviz.algorithms.wordpiece import Match, match_longest
from tokviz.tokenizers.engine import splitting_errors
from tokviz.tokenizers.spans import ADDED, char_start
from tokviz.tokenizers.split import Options, Split, split_text
from tokviz.tokenizers.workings import (
    BpeModel,
    NoModel,
    UnigramModel,
    Vocabulary,
    Word,
    WordPieceModel,
)

# How far to look on each side of a token, in bytes. The last leaves room for the words around.
_REACHES = (160, 1_200, 6_000, MAX_REPLAYED_BYTES + 1_000)
# Next to a cut in the text, the pre-tokenizer may see words that the whole text does not have.
_UNSURE_WORDS = 2
_TOKENS_SEARCHED = 400


class Outcome(NamedTuple):
    """What a stretch of the word's symbols came to."""

    start: int
    end: int
    ids: tuple[int, ...]
    kind: Literal["piece", "bytes", "unknown"] = "piece"


@dataclass(frozen=True)
class WordReplay:
    """A plain instance is a special or added token, which the model never saw."""

    word: str
    outcomes: list[Outcome]

    @property
    def length(self) -> int:
        """The number of the word's symbols."""
        return self.outcomes[-1].end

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
    """It is empty for a word over the model's limit, which is not tried."""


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
    """The result is empty unless the vocabulary has a token for each of the bytes."""
    found = [model.id_of(f"<0x{byte:02X}>") for byte in piece.encode() if model.byte_fallback]
    return () if None in found else tuple(i for i in found if i is not None)


def _unknown(model: Vocabulary) -> tuple[int, ...]:
    return () if model.unknown_id is None else (model.unknown_id,)


@dataclass(frozen=True)
class Replay:
    tokens: range
    """The word's tokens in the split."""
    word: WordReplay


@dataclass(frozen=True)
class NoReplay:
    reason: str


_TOO_LONG = NoReplay(
    f"This token’s word is over {MAX_REPLAYED_BYTES:,} bytes long, which is more than is replayed."
)
_NOT_MODELLED = NoReplay(
    "On this word, the tokenizer does something that the replay does not model, so no steps are "
    "shown. The tokens and the count are the tokenizer’s own."
)
_POST_PROCESSED = NoReplay(
    "This special token belongs to no word. It is added after the model has run, because "
    "“Add special tokens” is on."
)


def replay_token(split: Split, token: int) -> Replay | NoReplay:
    """Only the text around the token is looked at, so the size of the rest does not matter."""
    spans = split.spans
    if isinstance(model := split.engine.workings.model, NoModel):
        return NoReplay(model.reason)
    if spans.flags[token] & ADDED == ADDED:
        return _POST_PROCESSED
    start, end = int(spans.starts[token]), int(spans.ends[token])
    if end - start > MAX_REPLAYED_BYTES:
        return _TOO_LONG
    result: Replay | NoReplay = _NOT_MODELLED
    for reach in _REACHES:
        stretch = range(char_start(split.data, start - reach), char_start(split.data, end + reach))
        result = _replay_within(split, model, token, stretch)
        if isinstance(result, Replay) or len(stretch) == len(split.data):
            break
    return result


def _replay_within(
    split: Split, model: Vocabulary, token: int, stretch: range
) -> Replay | NoReplay:
    engine, parse_special = split.engine, split.options.parse_special
    text = split.data[stretch.start : stretch.stop].decode()
    with splitting_errors(engine):
        given = engine.workings.words(text, parse_special=parse_special)
        is_cut = len(stretch) < len(split.data)
        if is_cut and sum(len(model.parts(word.text)) for word in given) <= _UNSURE_WORDS:
            return _TOO_LONG
        words = list(replay_words(model, given))
    near = split_text(engine, text, Options(parse_special=parse_special))

    # The same token in the split of the stretch: the last ones at its offset are the same tokens.
    position = int(split.spans.starts[token])
    behind = _own_tokens_to(split, position) - token
    at = _own_tokens_to(near, position - stretch.start) - behind
    stops = np.cumsum([len(word.ids) for word in words]).tolist()
    index = bisect_left(stops, at + 1)
    cut_before = stretch.start > 0 and index < _UNSURE_WORDS
    cut_after = stretch.stop < len(split.data) and index >= len(words) - _UNSURE_WORDS
    if cut_before or cut_after:
        return _TOO_LONG
    if at < 0 or index == len(words):
        return _NOT_MODELLED

    ids = words[index].ids
    first = stops[index] - len(ids)
    tokens = range(first - at + token, stops[index] - at + token)
    in_stretch = near.spans.ids[first : stops[index]].tolist()
    in_text = split.spans.ids[max(0, tokens.start) : tokens.stop].tolist()
    return Replay(tokens, words[index]) if ids == in_stretch == in_text else _NOT_MODELLED


def _own_tokens_to(split: Split, position: int) -> int:
    """How many tokens start at or before a position, without special tokens added at the end."""
    count = bisect_left(split.spans.starts.data, position + 1)
    closing = len(split.engine.closing_ids) if split.options.add_special else 0
    if split.engine.repeats_at:  # The template's copies of the text are added tokens too.
        after_opening = split.spans.flags[len(split.engine.opening_ids) :]
        closing = int(np.count_nonzero(after_opening & ADDED == ADDED))
    return min(count, len(split) - closing)


def telling_token(split: Split) -> int:
    """A token worth opening on: one in the word, near the start, that is cut into most pieces."""
    best, best_size, first, size, end = 0, 0, 0, 0, -1
    for index, token in enumerate(split.tokens(0, _TOKENS_SEARCHED)):
        raw = split.data[token.start : token.end]
        if not raw.removeprefix(b" ").isalpha():
            size = 0
            continue
        continues = size and token.start == end and raw[:1] != b" "
        first, size, end = first if continues else index, size + 1 if continues else 1, token.end
        if size > best_size:
            best, best_size = first, size
    added = len(split.engine.opening_ids) if split.options.add_special else 0
    return best if best_size else min(added, len(split) - 1)
