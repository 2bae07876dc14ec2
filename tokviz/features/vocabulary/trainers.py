"""From a text to tokenizers of real size, and to their counts on the text's held-out part.

The trainers are those of the `tokenizers` library.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from tokviz._limits import MAX_TRAINED_ENTRIES
from tokviz._worker import tell
from tokviz.errors import InputError
from tokviz.features.vocabulary.domain import TERM, Domain
from tokviz.tokenizers.engine import Engine, library_errors, splitting_errors
from tokviz.tokenizers.spans import UNKNOWN
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.tokenizer_files import from_bytes
from tokviz.translations.parallel import Parallel, unpack

Algorithm = Literal["byte-bpe", "bpe", "wordpiece", "unigram"]

ALGORITHMS: dict[Algorithm, str] = {
    "byte-bpe": "byte-level BPE",
    "bpe": "BPE",
    "wordpiece": "WordPiece",
    "unigram": "Unigram",
}
BYTES = 256
_BATCH = 20
# Unlike GPT-2's pattern, this keeps a combining mark with its letter, or Hindi would have no words.
# Runs are capped, since a trainer's time grows with the square of a word's length.
_WORDS = r"_?[\p{L}\p{M}]{1,100}|_?\p{N}{1,3}|_?[^\s_\p{L}\p{M}\p{N}]{1,100}"
_COMPARED_WORDS = 3_000
SHARES = range(0, 101, 10)
_LEAST_PAIRS = 50
_MOST_MIXED_CHARS = 1_000_000
_HELD_OUT_SHARE = 0.2

Pieces = list[bytes]
Pairs = list[tuple[str, str]]


def untrained(algorithm: Algorithm, size: int) -> tuple[Tokenizer, Any]:
    """A tokenizer with all its stages, and its trainer."""
    common: dict[str, Any] = {"vocab_size": size, "show_progress": False}
    if algorithm == "wordpiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.decoder = decoders.WordPiece()
        return tokenizer, trainers.WordPieceTrainer(special_tokens=["[UNK]"], **common)
    if algorithm == "byte-bpe":
        tokenizer = Tokenizer(models.BPE())
        words = Regex(_WORDS.replace("_", " ") + r"\n{0,9}|\s{1,100}(?!\S)|\s")
        spelling = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Split(words, "isolated"), spelling]
        )
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        return tokenizer, trainers.BpeTrainer(initial_alphabet=alphabet, **common)
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>") if algorithm == "bpe" else models.Unigram())
    words = Regex(_WORDS.replace("_", "▁") + r"|\s|▁{1,100}(?![^\s▁])")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(split=False), pre_tokenizers.Split(words, "isolated")]
    )
    tokenizer.decoder = decoders.Metaspace()
    if algorithm == "bpe":
        return tokenizer, trainers.BpeTrainer(special_tokens=["<unk>"], **common)
    return tokenizer, trainers.UnigramTrainer(special_tokens=["<unk>"], unk_token="<unk>", **common)


def _batches(passages: Sequence[bytes]) -> Iterator[list[str]]:
    for first in range(0, len(passages), _BATCH):
        tell("Counting the words", first / len(passages))
        yield [passage.decode() for passage in passages[first : first + _BATCH]]
    tell("Learning the vocabulary")


def train(
    algorithm: Algorithm, size: int, passages: Sequence[bytes], *, quiet: bool = False
) -> Tokenizer:
    tokenizer, trainer = untrained(algorithm, size)
    texts = map(bytes.decode, passages) if quiet else _batches(passages)
    with library_errors(
        InputError, f"{ALGORITHMS[algorithm]} cannot be trained on this: {{cause}}."
    ):
        tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def exported(tokenizer: Tokenizer) -> str:
    """Its unknown token is not matched in text, so every library gives the same counts."""
    return json.dumps({**json.loads(tokenizer.to_str()), "added_tokens": []}, ensure_ascii=False)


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


class Trained(NamedTuple):
    source: str
    """Its tokenizer.json."""
    score: Score
    words: dict[str, tuple[int, Pieces]]
    """The commonest held-out words that follow a space: their uses, and how it cuts them."""


def score(title: str, split: Split) -> Score:
    engine, unknown = split.engine, int(np.count_nonzero(split.spans.flags & UNKNOWN))
    return Score(title, engine.vocab_size, len(split), unknown, engine.keeps_spaces)


def cut_words(engine: Engine, words: list[str]) -> list[list[int]]:
    """Each word's ids as in running text. A word is put first to take any start-of-text mark."""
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
    own = Score("Yours", engine.vocab_size, len(ids), unknown, engine.keeps_spaces)
    return Trained(source, own, words)


def gains(trained: Trained, stock: Engine) -> list[Gain]:
    """The words that save the most tokens come first."""
    found = [
        Gain(word, uses, pieces_of(stock, ids), after)
        for (word, (uses, after)), ids in zip(
            trained.words.items(), cut_words(stock, list(trained.words)), strict=True
        )
    ]
    return sorted((gain for gain in found if gain.saved > 0), key=lambda gain: -gain.saved)


def size_curve(domain: Domain) -> list[tuple[int, int]]:
    """Held-out tokens at each size. BPE's first merges are the same whatever size it stops at."""
    tokenizer = train("byte-bpe", MAX_TRAINED_ENTRIES, domain.training)
    model = json.loads(tokenizer.to_str())["model"]
    vocabulary, reached = model["vocab"], tokenizer.get_vocab_size()
    sizes = [BYTES << n for n in range(30) if (BYTES << n) * 1.2 < reached] + [reached]
    curve = []
    for number, size in enumerate(sizes):
        tell("Measuring each size", number / len(sizes))
        kept = {piece: token for piece, token in vocabulary.items() if token < size}
        ends = (n for n, pair in enumerate(model["merges"]) if "".join(pair) not in kept)
        tokenizer.model = models.BPE(kept, [*map(tuple, model["merges"][: next(ends, None)])])
        curve.append((size, len(tokenizer.encode_batch_fast([domain.held_out])[0])))
    return curve


class Bitext(NamedTuple):
    training: Pairs
    held_out: Pairs


class Mix(NamedTuple):
    share: int
    """The percentage of training sentences that are in the second language."""
    entries: int
    first_tokens: int
    second_tokens: int

    @property
    def premium(self) -> float:
        return self.second_tokens / self.first_tokens


def bitext(text: Parallel, first: str, second: str) -> Bitext:
    """The last fifth is held out: neighbouring sentences often share a subject."""
    if first == second:
        raise InputError("Choose two different languages.")
    both = zip(unpack(text.columns[first]), unpack(text.columns[second]), strict=True)
    pairs, size = [], 0
    for pair in dict.fromkeys(filter(all, both)):
        pairs.append(pair)
        if (size := size + len(pair[0]) + len(pair[1])) > _MOST_MIXED_CHARS:
            break
    if len(pairs) < _LEAST_PAIRS:
        raise InputError(
            f"These two languages share {len(pairs):,} different sentences. "
            f"At least {_LEAST_PAIRS} are needed, to train on some and measure on the rest."
        )
    cut = round(len(pairs) * (1 - _HELD_OUT_SHARE))
    return Bitext(pairs[:cut], pairs[cut:])


def train_mixes(text: Bitext, size: int) -> list[Mix]:
    """Each tokenizer trains on every sentence once, in one language or the other."""
    found: list[Mix] = []
    for share in SHARES:
        tell(f"Training {len(SHARES)} tokenizers", len(found) / len(SHARES))
        sentences = [
            pair[row % 10 < share // 10].encode() for row, pair in enumerate(text.training)
        ]
        tokenizer = train("byte-bpe", size, sentences, quiet=True)
        sides = zip(*text.held_out, strict=True)
        first, second = (sum(map(len, tokenizer.encode_batch_fast(list(s)))) for s in sides)
        found.append(Mix(share, tokenizer.get_vocab_size(), first, second))
    return found
