"""The premium between two languages, as the training mix moves from one to the other."""

from dataclasses import dataclass
from typing import NamedTuple

from tokviz._worker import tell
from tokviz.errors import InputError
from tokviz.features.vocabulary.trainers import train
from tokviz.files.translations.parallel import Parallel, unpack

SHARES = range(0, 101, 10)
_LEAST_PAIRS = 50
_MOST_CHARS = 1_000_000
_HELD_OUT_SHARE = 0.2

Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class Bitext:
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
        if (size := size + len(pair[0]) + len(pair[1])) > _MOST_CHARS:
            break
    if len(pairs) < _LEAST_PAIRS:
        raise InputError(
            f"These two languages share {len(pairs):,} different sentences. "
            f"At least {_LEAST_PAIRS} are needed, to train on some and measure on the rest."
        )
    cut = round(len(pairs) * (1 - _HELD_OUT_SHARE))
    return Bitext(pairs[:cut], pairs[cut:])


def mixes(text: Bitext, size: int) -> list[Mix]:
    """Each trains on every sentence once, in one language or the other."""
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
