"""Splits text by a fixed rule, such as bytes or words, for comparison with learned tokenizers."""

import re
import sys
from abc import abstractmethod
from dataclasses import replace

import numpy as np

from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import Spans, char_offsets, end_to_end, new_spans
from tokviz.tokenizers.workings import NoModel, Rule, Rules, Word, Workings, as_one_word

_SURROGATES = range(0xD800, 0xE000)


class FixedRuleWorkings(Workings):
    def __init__(self, rule: str, decoding: str) -> None:
        self.rules = Rules((), (), (Rule(decoding),))
        self.model = NoModel(f"It has learned no vocabulary, and follows one rule. {rule}")

    def words(self, text: str, *, parse_special: bool) -> list[Word]:
        return as_one_word(text)


class _Baseline(Engine):
    rule: str
    decoding: str

    def _build_workings(self) -> Workings:
        return FixedRuleWorkings(self.rule, self.decoding)


class BytesEngine(_Baseline):
    rule = "Each byte of the text’s UTF-8 is a token, whose id is the byte’s value."
    decoding = "The bytes are joined and read as UTF-8."
    piece_markers = ("<0x..>",)
    lossless = True

    def __init__(self, name: str) -> None:
        super().__init__(name, "bytes", 256)

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        return end_to_end(np.frombuffer(data, np.uint8), np.ones(len(data), np.int32))

    def piece(self, token_id: int) -> str | None:
        if not 0 <= token_id < 256:
            return None
        return chr(token_id) if 0x20 < token_id < 0x7F else f"<0x{token_id:02X}>"

    def surface(self, token_id: int) -> bytes:
        return bytes([token_id])


class CharactersEngine(_Baseline):
    rule = "Each character is a token, whose id is its Unicode code point."
    decoding = "The characters are joined."
    lossless = True

    def __init__(self, name: str) -> None:
        super().__init__(name, "code points", sys.maxunicode + 1)

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        offsets = char_offsets(data)
        ids = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        return new_spans(ids, offsets[:-1], offsets[1:])

    def piece(self, token_id: int) -> str | None:
        is_character = 0 <= token_id <= sys.maxunicode and token_id not in _SURROGATES
        return chr(token_id) if is_character else None

    def surface(self, token_id: int) -> bytes:
        return chr(token_id).encode()


class _OpenVocabulary(_Baseline):
    """With no fixed vocabulary, ids number a text's distinct words in order of first use."""

    decoding = "The words are joined with spaces."
    has_open_vocabulary = True

    @abstractmethod
    def _split(self, text: str) -> list[str]: ...

    def _width(self, word: str, text: str, position: int) -> int:
        return len(word)

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        words = self._split(text)
        numbers: dict[str, int] = {}
        ids = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        edges, position = [], 0
        for word in words:
            while text[position].isspace():
                position += 1
            edges.append(position)
            position += self._width(word, text, position)
            edges.append(position)
        offsets = char_offsets(data)[edges]
        return replace(new_spans(ids, offsets[0::2], offsets[1::2]), own_pieces=list(numbers))

    def piece(self, token_id: int) -> str | None:
        return None

    def surface(self, token_id: int) -> bytes:
        return b""


class WordsEngine(_OpenVocabulary):
    rule = "Each run of anything but whitespace is a token."

    def __init__(self, name: str) -> None:
        super().__init__(name, "whitespace", None)

    def _split(self, text: str) -> list[str]:
        return text.split()


class TreebankEngine(_OpenVocabulary):
    rule = "The text is cut at whitespace, punctuation and contractions, by NLTK’s Treebank rules."
    _QUOTE = re.compile(r"\"|``|''")

    def __init__(self, name: str) -> None:
        from nltk.tokenize import TreebankWordTokenizer

        super().__init__(name, "Treebank rules", None)
        self._rules = TreebankWordTokenizer()

    def _split(self, text: str) -> list[str]:
        return list(self._rules.tokenize(text))

    def _width(self, word: str, text: str, position: int) -> int:
        # The rules rewrite a double quote as `` or ''.
        quote = self._QUOTE.match(text, position) if word in ("``", "''") else None
        return len(quote[0] if quote else word)
