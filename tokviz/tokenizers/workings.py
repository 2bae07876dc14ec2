"""Describes an engine's stages and vocabulary, in one form for every library."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

# SentencePiece and `tokenizers` both score an unknown character this far below the rarest piece.
UNKNOWN_PENALTY = 10.0

_NEXT_TO_A_SPACE = re.compile(r"(?<=[^▁])(?=▁)|(?<=.)(?=\n)|(?<=\n)(?=.)", re.DOTALL)


class Word(NamedTuple):
    """The model is handed one word at a time, in the vocabulary's spelling."""

    text: str
    reserved_id: int | None = None
    """This is set for a special or added token, which is matched before the model runs."""


class Rule(NamedTuple):
    sentence: str
    pattern: str = ""


class Rules(NamedTuple):
    normalize: tuple[Rule, ...]
    pre_tokenize: tuple[Rule, ...]
    decode: tuple[Rule, ...]


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    id_of: Callable[[str], int | None]
    byte_level: bool = False
    unknown_id: int | None = None
    byte_fallback: bool = False
    fuses_unknown: bool = False
    bridges: frozenset[str] | None = None
    """This is set, by `bridges_in`, where the model is handed whole sentences as words."""

    def parts(self, word: str) -> list[str]:
        """Cut a sentence into words that are independent, since no piece reaches across."""
        if self.bridges is None:
            return [word]
        cuts = [
            at
            for at in (found.start() for found in _NEXT_TO_A_SPACE.finditer(word))
            # Without byte fallback, a line feed may share an unknown token with its neighbour.
            if word[at - 1 : at + 1] not in self.bridges and (self.byte_fallback or word[at] == "▁")
        ]
        return [word[a:b] for a, b in zip([0, *cuts], [*cuts, len(word)], strict=True)]


def bridges_in(pieces: Iterable[str]) -> frozenset[str]:
    """Finds the character pairs by which a piece reaches from one word or line into the next."""
    return frozenset(
        piece[found.start() - 1 : found.start() + 1]
        for piece in pieces
        if "▁" in piece[1:] or "\n" in piece
        for found in _NEXT_TO_A_SPACE.finditer(piece)
    )


@dataclass(frozen=True, kw_only=True)
class BpeModel(Vocabulary):
    rank: Callable[[str, str], int | None]
    ranked_by: str
    """This sentence tells the user what a rank means for this tokenizer."""
    looks_up_words: bool = False
    prefix: str = ""
    suffix: str = ""


@dataclass(frozen=True, kw_only=True)
class WordPieceModel(Vocabulary):
    prefix: str
    longest: int
    max_chars: int


@dataclass(frozen=True, kw_only=True)
class UnigramModel(Vocabulary):
    score: Callable[[str], float | None]
    longest: int
    unknown_score: float
    single_precision: bool = False
    """If true, the engine sums scores in 32 bits, over the whole text."""


@dataclass(frozen=True)
class NoModel:
    reason: str


Model = BpeModel | WordPieceModel | UnigramModel | NoModel


class Workings(ABC):
    rules: Rules
    model: Model
    byte_level = False
    """If true, words are spelled with a letter for each byte."""

    def normalize(self, text: str) -> str:
        return text

    @abstractmethod
    def words(self, text: str, *, parse_special: bool) -> list[Word]:
        """Returns the words that are left after normalizing and pre-tokenizing."""


def as_one_word(text: str) -> list[Word]:
    return [Word(text)] if text else []


def around_markers(
    text: str, markers: re.Pattern[str], ids: dict[str, int], words: Callable[[str], list[Word]]
) -> list[Word]:
    """Returns each marker as a word, and the `words` of each stretch between markers."""
    found, position = [], 0
    for marker in markers.finditer(text):
        found += [*words(text[position : marker.start()]), Word(marker[0], ids[marker[0]])]
        position = marker.end()
    return found + words(text[position:])
