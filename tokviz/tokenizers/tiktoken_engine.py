"""Byte-level BPE through tiktoken: OpenAI, Llama and Tekken."""

from collections.abc import Sequence, Set, Sized
from functools import cached_property

import numpy as np
import tiktoken

from tokviz.errors import InputError
from tokviz.tokenizers.byte_spelling import MARKERS, spell
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import SPECIAL, Integers, Spans, end_to_end
from tokviz.tokenizers.workings.base import Workings
from tokviz.tokenizers.workings.of_tiktoken import TiktokenWorkings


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

    def _disclose(self) -> Workings:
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
