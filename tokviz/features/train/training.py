"""From a corpus and a setup to a small trained vocabulary, with every step kept."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tokviz._limits import MAX_MERGES
from tokviz._wording import plural
from tokviz.algorithms.merge_training import Step, learn_merges, opening_symbols
from tokviz.algorithms.unigram_training import Frame, learn_unigram, seed_vocabulary
from tokviz.errors import InputError
from tokviz.features.train.corpus import Corpus, Unit, WordRule, read_corpus
from tokviz.tokenizers.byte_spelling import spell

Algorithm = Literal["bpe", "wordpiece", "unigram"]
Stop = Literal["merges", "vocab_size", "min_count"]

TITLES = {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"}
PREFIX = "##"
LONGEST_UNIGRAM_WORD = 100
_SEED_PER_PIECE = 6
_SMALLEST_SEED = 40
_SCORE_PLACES = 6


@dataclass(frozen=True)
class Setup:
    algorithm: Algorithm = "bpe"
    unit: Unit = "characters"
    words: WordRule = "whitespace"
    marker: str = ""
    stop: Stop = "merges"
    limit: int = 100
    """Under Unigram, "merges" is the number of pieces beyond the characters."""
    prune_share: float = 0.25

    @property
    def prefix(self) -> str:
        return PREFIX if self.algorithm == "wordpiece" else ""


@dataclass(frozen=True)
class MergeTraining:
    setup: Setup
    corpus: Corpus
    alphabet: list[str]
    steps: list[Step]
    stopped: str

    @property
    def vocabulary(self) -> list[str]:
        """WordPiece can make one piece twice, where a word itself begins with ##."""
        return list(dict.fromkeys([*self.alphabet, *(step.symbol for step in self.steps)]))


@dataclass(frozen=True)
class UnigramTraining:
    setup: Setup
    corpus: Corpus
    pieces: list[str]
    frames: list[Frame]
    stopped: str

    def scores(self, frame: Frame) -> dict[int, float]:
        """Each piece's score is rounded, so that the page and an export break ties alike."""
        alive = np.flatnonzero(np.isfinite(frame.log_p))
        return dict(
            zip(alive.tolist(), frame.log_p[alive].round(_SCORE_PLACES).tolist(), strict=True)
        )

    @property
    def vocabulary(self) -> dict[str, float]:
        return {self.pieces[i]: score for i, score in self.scores(self.frames[-1]).items()}


Training = MergeTraining | UnigramTraining


def train(text: str, setup: Setup, most_merges: int = MAX_MERGES) -> Training:
    _check(setup, most_merges)
    corpus = read_corpus(text, setup.unit, setup.words, setup.marker)
    if setup.algorithm == "unigram":
        return _unigram(corpus, setup, most_merges)
    return train_merges(corpus, setup, most_merges)


def _check(setup: Setup, most_merges: int) -> None:
    title = TITLES[setup.algorithm]
    if setup.algorithm != "bpe" and (setup.marker or setup.unit == "bytes"):
        raise InputError(f"{title} is trained without bytes and without an end-of-word marker.")
    if setup.algorithm == "unigram" and setup.stop == "min_count":
        raise InputError("Unigram has no pairs to count. Give it a vocabulary size.")
    if setup.limit < (0 if setup.stop == "merges" else 1):
        raise InputError("The number to stop at must be 1 or more, or 0 for no merges.")
    if setup.stop == "merges" and setup.limit > most_merges:
        raise InputError(f"The limit is {most_merges:,} merges.")
    if not 0.05 <= setup.prune_share <= 0.9:
        raise InputError("The share to prune each round must be from 5% to 90%.")


def train_merges(corpus: Corpus, setup: Setup, most_merges: int) -> MergeTraining:
    used = {symbol for word in corpus.words for symbol in opening_symbols(word, setup.prefix)}
    every_byte = spell(bytes(range(256))) if setup.unit == "bytes" else ""
    alphabet = list(dict.fromkeys([*every_byte, *sorted(used)]))
    vocabulary = set(alphabet)
    steps: list[Step] = []
    min_count = setup.limit if setup.stop == "min_count" else 1
    learning = learn_merges(corpus.words, setup.prefix, min_count)
    while not (stopped := _reason_to_stop(setup, len(steps), len(vocabulary), most_merges)):
        if (step := next(learning, None)) is None:
            stopped = "No pair is left: every word is one symbol."
            stopped = f"No pair occurs {min_count:,} times or more." if min_count > 1 else stopped
            break
        steps.append(step)
        vocabulary.add(step.symbol)
    return MergeTraining(setup, corpus, alphabet, steps, stopped)


def _reason_to_stop(setup: Setup, merges: int, size: int, most_merges: int) -> str:
    if setup.stop == "merges" and merges >= setup.limit:
        return f"It was asked to stop after {plural(merges, 'merge')}."
    if setup.stop == "vocab_size" and size >= setup.limit:
        return _reached(size, setup.limit)
    return f"It has reached the limit of {most_merges:,} merges." if merges >= most_merges else ""


def _reached(size: int, wanted: int) -> str:
    if size > wanted:
        return f"The opening symbols alone are {size:,}, more than the {wanted:,} asked for."
    if size < wanted:
        return f"The corpus repeats too little for the {wanted:,} pieces asked for."
    return f"The vocabulary has the {plural(size, 'symbol')} asked for."


def _unigram(corpus: Corpus, setup: Setup, most_pieces: int) -> UnigramTraining:
    # A piece's loss is found by cutting each of its words again, which a long word makes slow.
    words: Counter[str] = Counter()
    for word, weight in corpus.words.items():
        for start in range(0, len(word), LONGEST_UNIGRAM_WORD):
            words[word[start : start + LONGEST_UNIGRAM_WORD]] += weight
    characters = len(set("".join(words)))
    wanted = setup.limit + characters if setup.stop == "merges" else setup.limit
    if wanted - characters > most_pieces:
        raise InputError(
            f"The limit is {most_pieces:,} pieces beyond the {characters:,} characters."
        )
    seed = seed_vocabulary(words, max(_SMALLEST_SEED, _SEED_PER_PIECE * (wanted - characters)))
    frames = list(learn_unigram(words, seed, wanted, setup.prune_share))
    size = int(np.isfinite(frames[-1].log_p).sum())
    stopped = _reached(size, wanted)
    if setup.stop == "merges" and size == wanted:
        stopped = f"It is down to the {plural(setup.limit, 'longer piece')} asked for."
    return UnigramTraining(setup, corpus, list(seed), frames, stopped)


def first_difference(wordpiece: MergeTraining, bpe: MergeTraining) -> int | None:
    """The first step, from 0, at which the two join different text, `##` aside."""
    for index, (ours, theirs) in enumerate(zip(wordpiece.steps, bpe.steps, strict=False)):
        left, right = (half.removeprefix(PREFIX) for half in ours.winner[:2])
        if (left, right) != theirs.winner[:2]:
            return index
    shorter = min(len(wordpiece.steps), len(bpe.steps))
    return None if len(wordpiece.steps) == len(bpe.steps) else shorter
