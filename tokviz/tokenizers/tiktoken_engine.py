"""Makes an engine from a tiktoken encoding (OpenAI, Llama, Tekken), and describes its workings."""

import re
from collections.abc import Sequence, Set, Sized
from functools import cache, cached_property

import numpy as np
import regex
import tiktoken

from tokviz.errors import InputError
from tokviz.tokenizers.byte_spelling import MARKERS, spell, unspell
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import SPECIAL, Integers, Spans, end_to_end
from tokviz.tokenizers.workings import BpeModel, Rule, Rules, Word, Workings, around_markers

# Each Unicode class that the patterns tell apart has one sample character here.
_STAND_INS = {
    r"\p{Lu}": "Ä",
    r"\p{Ll}": "ä",
    r"\p{Lo}": "א",
    r"\p{M}": "\u0301",
    r"\p{N}": "٣",
    r"\p{Cn}": "\u0378",
}


class TiktokenEngine(Engine):
    piece_markers = MARKERS
    lossless = True

    def __init__(self, name: str, encoding: tiktoken.Encoding, opening: str | None = None) -> None:
        super().__init__(name, "byte-level BPE", encoding.n_vocab)
        self._encoding = encoding
        self.specials = {
            marker: encoding.encode_single_token(marker) for marker in encoding.special_tokens_set
        }
        self.opening_ids = [self.specials[opening]] if opening else []
        self._is_special = np.zeros(encoding.n_vocab, bool)
        self._is_special[list(self.specials.values())] = True

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        allowed = set(self.markers.findall(text)) if parse_special else set()
        ids = self._ids(text, allowed)
        spans = end_to_end(ids, self._widths[ids])
        if allowed:
            spans.flags[self._is_special[ids]] |= SPECIAL
        return spans

    def _ids(self, text: str, allowed: Set[str] = frozenset()) -> Integers:
        try:
            return self._encoding.encode_to_numpy(
                text, allowed_special=allowed, disallowed_special=()
            )
        except ValueError as error:
            raise InputError(
                f"{self.name} cannot split this text: a very long run of whitespace or of one "
                "kind of character overflows tiktoken's pattern. Shorten the run."
            ) from error

    def encode_bare(self, text: str) -> Sized:
        return self._encoding.encode_ordinary(text)

    def _build_workings(self) -> Workings:
        return TiktokenWorkings(self._encoding, self.markers, self.specials)

    def piece(self, token_id: int) -> str | None:
        raw = self.surface(token_id)
        if not raw:
            return None
        return raw.decode() if self._is_special[token_id] else spell(raw)

    def surface(self, token_id: int) -> bytes:
        try:
            return self._encoding.decode_single_token_bytes(token_id)
        except (KeyError, OverflowError):  # Some vocabularies have gaps.
            return b""

    def decode(self, ids: Sequence[int]) -> bytes:
        return self._encoding.decode_bytes(ids)

    @cached_property
    def _widths(self) -> Integers:
        return np.array([len(self.surface(i)) for i in range(self._encoding.n_vocab)], np.int32)


class TiktokenWorkings(Workings):
    byte_level = True

    def __init__(
        self, encoding: tiktoken.Encoding, markers: re.Pattern[str], specials: dict[str, int]
    ) -> None:
        # tiktoken's README names both attributes as the way to read an encoding.
        pattern, ranks = encoding._pat_str, encoding._mergeable_ranks
        self._pattern = regex.compile(pattern)
        self._markers, self._specials = markers, specials
        self.rules = Rules(
            normalize=(),
            pre_tokenize=(Rule("Each match of this pattern is a word, taken as bytes.", pattern),),
            decode=(Rule("The tokens’ bytes are joined and read as UTF-8."),),
        )
        first = min(ranks.values())  # Tekken's special tokens take the ids before it.

        def rank(left: str, right: str) -> int | None:
            found = ranks.get(unspell(left + right))
            return None if found is None else found - first

        self.model = BpeModel(
            id_of=lambda piece: ranks.get(unspell(piece)),
            rank=rank,
            ranked_by="A pair’s rank is the place in the vocabulary of the token that it makes.",
            byte_level=True,
            looks_up_words=True,
        )

    def words(self, text: str, *, parse_special: bool) -> list[Word]:
        if parse_special:
            return around_markers(text, self._markers, self._specials, self._plain_words)
        return self._plain_words(text)

    def _plain_words(self, text: str) -> list[Word]:
        matches = self._pattern.finditer(_as_tiktoken_sees(text))
        return [Word(spell(text[found.start() : found.end()].encode())) for found in matches]


def _as_tiktoken_sees(text: str) -> str:
    """tiktoken's Unicode tables may be older or newer than those of the `regex` package.

    Where the two class a character differently, one that both agree on stands in for it.
    """
    if text.isascii():
        return text
    characters = "".join(set(text))
    swaps: dict[int, str] = {}
    for name, stand_in in _STAND_INS.items():
        members = bytes(_class_probe(name).encode_ordinary(characters)).decode()
        swaps |= dict.fromkeys(map(ord, regex.sub(name, "", members)), stand_in)
    return text.translate(swaps)


@cache
def _class_probe(name: str) -> tiktoken.Encoding:
    """Makes an encoding that gives the bytes of the characters in a class, and skips all others."""
    ranks = {bytes([byte]): byte for byte in range(256)}
    return tiktoken.Encoding(name, pat_str=name, mergeable_ranks=ranks, special_tokens={})
