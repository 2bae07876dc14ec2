"""SentencePiece models, BPE and Unigram alike."""

from collections.abc import Sequence, Sized
from itertools import chain, groupby
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

from tokviz.errors import TokenizerError
from tokviz.tokenizers.alignment import Surfaces, from_offsets
from tokviz.tokenizers.engine import Engine, flattened
from tokviz.tokenizers.spans import (
    SPECIAL,
    UNKNOWN,
    Integers,
    Mask,
    Spans,
    char_offsets,
    concatenate,
    new_spans,
)
from tokviz.tokenizers.workings.base import Workings
from tokviz.tokenizers.workings.of_sentencepiece import SentencePieceWorkings

_ALGORITHMS = {1: "Unigram", 2: "BPE", 3: "words", 4: "characters"}


def whole_model(name: str, content: bytes) -> Any:
    """The parsed file. A cut between two pieces still parses, but loses the settings after them."""
    schema: Any = sentencepiece_model_pb2  # Generated at import, so it has no types.
    proto = schema.ModelProto.FromString(content)
    if proto.pieces and not (proto.HasField("trainer_spec") and proto.HasField("normalizer_spec")):
        raise TokenizerError(f"{name} is a SentencePiece model that was cut short. Get it again.")
    return proto


class SentencePieceEngine(Engine):
    def __init__(self, name: str, model: bytes) -> None:
        proto = whole_model(name, model)
        self._processor = processor = SentencePieceProcessor(model_proto=model)
        self._rewrites_characters = bool(proto.normalizer_spec.precompiled_charsmap)
        self._size = size = processor.GetPieceSize()
        super().__init__(name, f"SentencePiece {_ALGORITHMS[proto.trainer_spec.model_type]}", size)
        self._pieces: list[str] = [processor.IdToPiece(i) for i in range(size)]
        self.piece_markers = ("▁", "<0x..>") if "<0x00>" in self._pieces else ("▁",)
        self.unknown_id = processor.unk_id()
        self.specials = {
            piece: i
            for i, piece in enumerate(self._pieces)
            if processor.IsControl(i) or processor.IsUnknown(i)
        }
        # The file does not say what its model adds. Those with a start token add it (Llama 2,
        # Mistral, Gemma); those without add the end token (T5).
        if processor.bos_id() >= 0:
            self.opening_ids = [processor.bos_id()]
        elif processor.eos_id() >= 0:
            self.closing_ids = [processor.eos_id()]

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        if not parse_special:
            return self._encode_plain(data, 0)
        # SentencePiece never reads control tokens from text, so the text is cut around them.
        offsets = char_offsets(data)
        parts, position = [], 0
        for found in self.markers.finditer(text):
            start, end = int(offsets[found.start()]), int(offsets[found.end()])
            if start > position:
                parts.append(self._encode_plain(data[position:start], position))
            marker = new_spans(*np.array([[self.specials[found[0]]], [start], [end]]))
            marker.flags[:] = SPECIAL
            parts.append(marker)
            position = end
        return concatenate([*parts, self._encode_plain(data[position:], position)])

    def _encode_plain(self, data: bytes, base: int) -> Spans:
        result = self._processor.Encode(data, return_type="offset_mapping")
        ids = np.array(result["ids"], np.int32)
        pairs = np.fromiter(chain.from_iterable(result["offsets"]), np.int32, 2 * len(ids))
        starts, ends = pairs[0::2], pairs[1::2]
        # Of the tokens made from one character, the library gives it to the last and ends the
        # others short. Laying them all on it lets the first own it, as everywhere else.
        short = starts == ends
        if self._rewrites_characters and len(ids) and not data.isascii():
            short |= self._ends_inside_a_character(data, ids, result["pieces"])
        short &= ends < len(data)
        if short.any():
            offsets = char_offsets(data)
            ends[short] = offsets[np.searchsorted(offsets, ends[short], side="right")]
        spans = from_offsets(ids, starts, ends, Surfaces(ids, self.surface), data)
        spans.flags[ids == self.unknown_id] |= UNKNOWN
        return spans.part(shift=base)

    def _ends_inside_a_character(self, data: bytes, ids: Integers, pieces: list[bytes]) -> Mask:
        """As "of" does in "oﬃce", whose ligature is normalized to three letters."""
        _, origins = self._processor.Normalize(data, with_offsets=True)
        is_byte = self._processor.IsByte
        widths = [1 if is_byte(i) else len(p) for i, p in zip(ids.tolist(), pieces, strict=True)]
        ends, sources = np.cumsum(widths), np.array(origins)
        inside: Mask = sources.take(ends - 1, mode="clip") == sources.take(ends, mode="clip")
        return inside

    def encode_bare(self, text: str) -> Sized:
        ids: list[int] = self._processor.Encode(text)
        return ids

    def encode_many(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        return flattened([self._processor.Encode(text) for text in texts])

    def _disclose(self) -> Workings:
        return SentencePieceWorkings(self._processor, self.markers, self.specials)

    def piece(self, token_id: int) -> str | None:
        return self._pieces[token_id] if 0 <= token_id < self._size else None

    def surface(self, token_id: int) -> bytes:
        piece = self._pieces[token_id]
        if self._processor.IsByte(token_id):
            return bytes.fromhex(piece[3:5])
        return piece.replace("▁", " ").encode()

    def decode(self, ids: Sequence[int]) -> bytes:
        # The library would swallow control tokens.
        special_ids = set(self.specials.values())
        return "".join(
            "".join(self._pieces[i] for i in run) if special else self._processor.Decode(list(run))
            for special, run in groupby(ids, key=special_ids.__contains__)
        ).encode()
