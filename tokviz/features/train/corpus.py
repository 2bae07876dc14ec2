"""From running text or a table to a training corpus: its words with their counts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

from tokenizers import Regex, pre_tokenizers

from tokviz._limits import MAX_CORPUS_SYMBOLS, MAX_DISTINCT_SYMBOLS
from tokviz.errors import InputError, brief
from tokviz.features.train.word_counts import Table, read_table
from tokviz.tokenizers.byte_spelling import spell
from tokviz.tokenizers.huggingface_workings import BYTE_LEVEL_PATTERN
from tokviz.tokenizers.split import to_utf8

Unit = Literal["characters", "bytes", "events"]
WordRule = Literal["whitespace", "gpt2", "sentencepiece"]

_MAX_MARKER_CHARS = 12
_PRIVATE_USE = 0xF0000
_MAX_EVENTS = 100_000


class MarkerError(InputError):
    """The end-of-word marker cannot be used."""

    code = "marker"


@dataclass(frozen=True)
class Corpus:
    """One character stands for each opening symbol, so that every algorithm can run on strings."""

    words: dict[str, int]
    """In order of first use."""
    table: Table | None
    """Its rows, if it was given as a table."""
    stand_ins: dict[str, str]
    """What a character means, where it is an event or a long marker."""
    joiner: str

    def name(self, symbol: str) -> str:
        if not self.stand_ins:
            return symbol
        body = symbol.lstrip("#") if self.joiner else symbol
        parts = (self.stand_ins.get(char, char) for char in body)
        return symbol[: len(symbol) - len(body)] + self.joiner.join(parts)

    @property
    def length(self) -> int:
        return sum(len(word) * weight for word, weight in self.words.items())


def word_splitter(rule: WordRule, unit: Unit) -> pre_tokenizers.PreTokenizer:
    """The library's own stages, so that an exported tokenizer finds the same words."""
    if rule == "whitespace":
        return pre_tokenizers.WhitespaceSplit()
    if rule == "gpt2":
        return pre_tokenizers.Split(Regex(BYTE_LEVEL_PATTERN), "isolated")
    lines = pre_tokenizers.Split(Regex("[\r\n]"), "removed")
    # In bytes the space has a spelling already, and ▁ would be three symbols.
    return pre_tokenizers.Sequence(
        [lines, pre_tokenizers.Metaspace(" " if unit == "bytes" else "▁")]
    )


def read_corpus(text: str, unit: Unit, rule: WordRule, marker: str) -> Corpus:
    to_utf8(text + marker)
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", unicodedata.normalize("NFC", text))]
    table = read_table(lines)
    entries = [("\n".join(lines).strip("\n"), 1)] if table is None else table
    events: dict[str, str] = {}
    words: Counter[str] = Counter()
    splitter = word_splitter(rule, unit)
    for entry, weight in entries:
        if unit == "events":
            found = list(_event_words(entry, events))
        else:
            found = [word for word, _ in splitter.pre_tokenize_str(entry)]
        for word, times in Counter(found).items():
            words[spell(word.encode()) if unit == "bytes" else word] += times * weight
    words = +words
    if not words:
        raise InputError(
            "The corpus has no words. Give it some text, or words with counts above 0."
        )

    stand_ins = {code: event for event, code in events.items()}
    ending = _ending(marker, [*words, *events], stand_ins)
    if ending != marker:
        stand_ins[ending] = marker
    ended = {word + ending: weight for word, weight in words.items()}
    corpus = Corpus(ended, table, stand_ins, " " if unit == "events" else "")
    _check_size(corpus)
    return corpus


def _event_words(text: str, codes: dict[str, str]) -> Iterator[str]:
    """Each line is a word, whose symbols are its events."""
    for line in text.split("\n"):
        if len(codes) + len(events := line.split()) > _MAX_EVENTS:
            raise InputError(
                f"An event log may have {_MAX_EVENTS:,} kinds of event, or events a line."
            )
        if events:
            yield "".join(codes.setdefault(e, chr(_PRIVATE_USE + len(codes))) for e in events)


def _ending(marker: str, words: list[str], stand_ins: dict[str, str]) -> str:
    """The one character that ends each word."""
    if not marker:
        return ""
    if len(marker) > _MAX_MARKER_CHARS or not marker.isprintable() or " " in marker:
        raise MarkerError(
            f"A marker is up to {_MAX_MARKER_CHARS} visible characters, such as _ or </w>."
        )
    text = "\n".join(words)
    if marker in stand_ins.values() if stand_ins else marker in text:
        raise MarkerError(
            f"The marker “{brief(marker)}” occurs in the corpus, where it would pass for the end "
            "of a word. Choose another, such as </w>, or none."
        )
    if len(marker) == 1 and not stand_ins:
        return marker
    used = {*text, *stand_ins}
    return next(char for char in map(chr, count(_PRIVATE_USE)) if char not in used)


def _check_size(corpus: Corpus) -> None:
    if sum(map(len, corpus.words)) > MAX_DISTINCT_SYMBOLS:
        raise InputError(
            f"The limit for the different words is {MAX_DISTINCT_SYMBOLS:,} symbols in all."
        )
    # Below this, WordPiece's products of two counts are exact as floats, and so are its ties.
    if corpus.length > MAX_CORPUS_SYMBOLS:
        raise InputError(
            f"With its counts, the corpus is over the limit of {MAX_CORPUS_SYMBOLS:,} symbols."
        )
