"""Training on a domain, and measuring the result on the part that was held out."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from tokenizers import models

from tokviz._worker import tell
from tokviz.features.vocabulary.domain import TERM, Domain
from tokviz.features.vocabulary.trainers import BYTES, Algorithm, exported, train
from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.spans import UNKNOWN
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.tokenizer_files import from_bytes

_COMPARED_WORDS = 3_000

Pieces = list[bytes]


class Score(NamedTuple):
    title: str
    entries: int | None
    tokens: int
    unknown: int
    keeps_spaces: bool


class Gain(NamedTuple):
    word: str
    uses: int
    before: Pieces
    after: Pieces

    @property
    def saved(self) -> int:
        return self.uses * (len(self.before) - len(self.after))


@dataclass(frozen=True)
class Trained:
    source: str
    """Its tokenizer.json."""
    score: Score
    words: dict[str, tuple[int, Pieces]]
    """The commonest held-out words that follow a space: their uses, and how it cuts them."""


def score(title: str, split: Split) -> Score:
    engine, unknown = split.engine, int(np.count_nonzero(split.spans.flags & UNKNOWN))
    return Score(title, engine.vocab_size, len(split), unknown, engine.keeps_spaces)


def cut_words(engine: Engine, words: list[str]) -> list[list[int]]:
    """Each word's ids as in running text, where a word before it takes any mark of a start."""
    with splitting_errors(engine):
        ids, counts = engine.encode_many(["a", *(f"a{word}" for word in words)])
    lead, *runs = np.split(ids, np.cumsum(counts)[:-1])
    return [run[len(lead) :].tolist() for run in runs]


def pieces_of(engine: Engine, ids: list[int]) -> Pieces:
    return [engine.surface(token) for token in ids]


def train_and_judge(domain: Domain, algorithm: Algorithm, size: int) -> Trained:
    source = exported(train(algorithm, size, domain.training))
    tell("Judging it on the held-out part")
    engine = from_bytes("yours", source.encode())
    uses = Counter(term for term in TERM.findall(domain.held_out) if term[0] == " ")
    common = [word for word, _ in uses.most_common(_COMPARED_WORDS)]
    words = {
        word: (uses[word], pieces_of(engine, ids))
        for word, ids in zip(common, cut_words(engine, common), strict=True)
        if engine.unknown_id not in ids
    }
    ids, _ = engine.encode_many([domain.held_out])
    unknown = int(np.count_nonzero(ids == engine.unknown_id))
    return Trained(
        source, Score("Yours", engine.vocab_size, len(ids), unknown, engine.keeps_spaces), words
    )


def gains(trained: Trained, stock: Engine) -> list[Gain]:
    """The words that save most tokens, first."""
    found = [
        Gain(word, uses, pieces_of(stock, ids), after)
        for (word, (uses, after)), ids in zip(
            trained.words.items(), cut_words(stock, list(trained.words)), strict=True
        )
    ]
    return sorted((gain for gain in found if gain.saved > 0), key=lambda gain: -gain.saved)


def size_curve(domain: Domain, largest: int) -> list[tuple[int, int]]:
    """Held-out tokens at each size. BPE's first merges are the same whatever size it stops at."""
    tokenizer = train("byte-bpe", largest, domain.training)
    model = json.loads(tokenizer.to_str())["model"]
    vocabulary, reached = model["vocab"], tokenizer.get_vocab_size()
    sizes = [
        *takewhile(lambda size: size * 1.2 < reached, (BYTES << n for n in range(30))),
        reached,
    ]
    curve = []
    for number, size in enumerate(sizes):
        tell("Measuring each size", number / len(sizes))
        kept = {piece: token for piece, token in vocabulary.items() if token < size}
        ends = (n for n, pair in enumerate(model["merges"]) if "".join(pair) not in kept)
        tokenizer.model = models.BPE(kept, [*map(tuple, model["merges"][: next(ends, None)])])
        curve.append((size, len(tokenizer.encode_batch_fast([domain.held_out])[0])))
    return curve
