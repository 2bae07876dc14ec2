"""Where a text may be cut, from paragraphs down to graphemes. Positions are in characters."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

import numpy as np
import regex

from tokviz.tokenizers.spans import Integers, Mask

Unit = Literal["tokens", "sentences", "paragraphs"]

_BLOCK_CHARS = 4_000
_GRAPHEME = regex.compile(r"\X")
_BREAK = r"(?:\r\n?+|[\n\x85\u2028])"
_LINE = re.compile(rf"{_BREAK}+")
# An indented line keeps its indentation.
_PARAGRAPH = re.compile(rf"{_BREAK}(?:[ \t]*+{_BREAK})+|\u2029")
_SPACE = re.compile(r"\s+")
_SENTENCE = regex.compile(
    r"""
    (?<![\p{Sentence_Terminal}…])  # Or a long run would be tried from each of its places.
    [\p{Sentence_Terminal}…]++ [\p{Pe}\p{Pf}"'*_]*+
    (?: [ \t]*+ [\r\n]++ (?!\s*+\p{Ll}) | [^\S\r\n]++ (?![\p{Ll}\r\n]) )
    | [。！？]++ [\p{Pe}\p{Pf}]*+
    """,
    regex.VERBOSE,
)
_NO_FULL_STOP = regex.compile(
    r"(?:\b(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|vs|cf|Fig|No|e\.g|i\.e)|(?:^|\n) *\d{1,2})\.\Z"
)
_ABBREVIATION_CHARS = 8


def _grapheme_edges(text: str) -> Mask:
    edges = np.zeros(len(text) + 1, bool)
    start, size = 0, _BLOCK_CHARS
    while start < len(text):
        block = text[start : start + size]
        if block.isascii() and "\r" not in block:
            found: Integers = np.arange(len(block))
        else:
            found = np.cumsum([0, *map(len, _GRAPHEME.findall(block))])[:-1]
        edges[start + found] = True
        if start + size >= len(text):
            break
        # The block's last grapheme may go on, so the next block begins with it.
        start, size = start + int(found[-1]), _BLOCK_CHARS if found[-1] else 2 * size
    edges[-1] = True
    return edges


class Boundaries:
    """Each level ascends, holds the text's end, and never lies inside a grapheme."""

    def __init__(self, text: str, token_starts: Integers) -> None:
        self._text = text
        self._token_starts = token_starts
        self._edges = _grapheme_edges(text)

    def levels(self, unit: Unit) -> Iterator[Integers]:
        """From the wanted unit to the finest. Each is worked out when it is first needed."""
        names = ["paragraphs", "sentences", "lines", "words", "tokens", "graphemes"]
        return (getattr(self, name) for name in names[names.index(unit) :])

    def _level(self, positions: Iterable[int] | Integers) -> Integers:
        wanted = np.zeros(len(self._edges), bool)
        wanted[positions if isinstance(positions, np.ndarray) else list(positions)] = True
        wanted[-1] = True
        return np.flatnonzero(wanted & self._edges)

    def _after(self, pattern: re.Pattern[str]) -> Integers:
        return np.fromiter((found.end() for found in pattern.finditer(self._text)), np.int64)

    @cached_property
    def paragraphs(self) -> Integers:
        """Blank lines, or each line in a text that has none."""
        ends = self._after(_PARAGRAPH)
        return self._level(ends) if (ends < len(self._text)).any() else self.lines

    @cached_property
    def sentences(self) -> Integers:
        text = self._text
        ends = [
            found.end()
            for found in _SENTENCE.finditer(text)
            if not _NO_FULL_STOP.search(
                text, max(0, found.start() - _ABBREVIATION_CHARS), found.start() + 1
            )
        ]
        return self._level([*ends, *self._after(_PARAGRAPH)])

    @cached_property
    def lines(self) -> Integers:
        return self._level(self._after(_LINE))

    @cached_property
    def words(self) -> Integers:
        return self._level(self._after(_SPACE))

    @cached_property
    def tokens(self) -> Integers:
        return self._level(self._token_starts)

    @cached_property
    def graphemes(self) -> Integers:
        return np.flatnonzero(self._edges)
