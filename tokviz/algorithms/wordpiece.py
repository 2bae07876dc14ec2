"""WordPiece: takes a word and a vocabulary, and returns the longest match at each place in turn."""

from collections.abc import Callable
from typing import NamedTuple


class Match(NamedTuple):
    """Every candidate from `start` that is longer than `piece` is missing from the vocabulary."""

    start: int
    end: int
    piece: str | None
    """This is None if not even one character matched, which makes the whole word unknown."""


def candidate(word: str, start: int, end: int, prefix: str) -> str:
    return (prefix if start else "") + word[start:end]


def match_longest(
    word: str, is_piece: Callable[[str], bool], prefix: str = "##", longest: int | None = None
) -> list[Match]:
    """Candidates of over `longest` characters are known to miss, and are not looked up.

    >>> [m.piece for m in match_longest("hugs", {"h", "hug", "##s"}.__contains__)]
    ['hug', '##s']
    """
    matches: list[Match] = []
    start = 0
    while start < len(word):
        for end in range(min(len(word), start + (longest or len(word))), start, -1):
            if is_piece(piece := candidate(word, start, end, prefix)):
                break
        else:
            return [*matches, Match(start, start, None)]
        matches.append(Match(start, end, piece))
        start = end
    return matches
