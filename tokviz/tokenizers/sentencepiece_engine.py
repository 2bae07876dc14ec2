"""Makes an engine from a SentencePiece model, BPE or Unigram, and describes its workings."""

import re
from bisect import bisect_left
from collections.abc import Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

from tokviz.errors import TokenizerError
from tokviz.tokenizers.alignment import Surfaces, from_offsets
from tokviz.tokenizers.engine import Engine, flattened, marker_pattern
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
from tokviz.tokenizers.workings import (
    UNKNOWN_PENALTY,
    BpeModel,
    Model,
    NoModel,
    Rule,
    Rules,
    UnigramModel,
    Word,
    Workings,
    around_markers,
    as_one_word,
    bridges_in,
)

_ALGORITHMS = {1: "Unigram", 2: "BPE", 3: "words", 4: "characters"}


def _parse_model(content: bytes) -> Any:
    schema: Any = sentencepiece_model_pb2  # The module is generated at import, so it has no types.
    return schema.ModelProto.FromString(content)


class SentencePieceEngine(Engine):
    def __init__(self, name: str, model: bytes) -> None:
        proto = _parse_model(model)
        # A file cut between two pieces still parses, but lacks the settings that follow them.
        if proto.pieces and not all(map(proto.HasField, ("trainer_spec", "normalizer_spec"))):
            raise TokenizerError(
                f"{name} is a SentencePiece model that was cut short. Get it again."
            )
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

    def encode_parts(self, parts: Sequence[bytes], *, parse_special: bool) -> list[Spans]:
        def encoded(part: bytes) -> Spans:
            return self.encode(part.decode(), part, parse_special=parse_special)

        if len(parts) == 1:  # A key's few words take less time than starting a thread.
            return [encoded(parts[0])]
        with ThreadPoolExecutor() as threads:
            return list(threads.map(encoded, parts))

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
        """Finds tokens that end inside a character, as "of" does in the ligature of "oﬃce"."""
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

    def _build_workings(self) -> Workings:
        return SentencePieceWorkings(self._processor, self.markers, self.specials)

    def piece(self, token_id: int) -> str | None:
        return self._pieces[token_id] if 0 <= token_id < self._size else None

    def surface(self, token_id: int) -> bytes:
        piece = self._pieces[token_id]
        if self._processor.IsByte(token_id):
            return bytes.fromhex(piece[3:5])
        return piece.replace("▁", " ").encode()

    def decode(self, ids: Sequence[int]) -> bytes:
        # Control tokens are spelled here, since the library would leave them out.
        special_ids = set(self.specials.values())
        return "".join(
            "".join(self._pieces[i] for i in run) if special else self._processor.Decode(list(run))
            for special, run in groupby(ids, key=special_ids.__contains__)
        ).encode()


class SentencePieceWorkings(Workings):
    def __init__(
        self, processor: SentencePieceProcessor, markers: re.Pattern[str], specials: dict[str, int]
    ) -> None:
        proto = _parse_model(processor.serialized_model_proto())
        self._processor = processor
        self._markers, self._specials = markers, specials
        self._added = {p.piece: i for i, p in enumerate(proto.pieces) if p.type == p.USER_DEFINED}
        self._added_pattern = marker_pattern(self._added)
        self.rules = _rules(proto)
        self.model = _model(proto, processor.unk_id())

    def normalize(self, text: str) -> str:
        return str(self._processor.Normalize(text))

    def words(self, text: str, *, parse_special: bool) -> list[Word]:
        if parse_special:
            return around_markers(text, self._markers, self._specials, self._plain_words)
        return self._plain_words(text)

    def _plain_words(self, text: str) -> list[Word]:
        normalized = self.normalize(text)
        return around_markers(normalized, self._added_pattern, self._added, as_one_word)


def _rules(proto: Any) -> Rules:
    spec, falls_back = proto.normalizer_spec, proto.trainer_spec.byte_fallback
    normalize = {
        f"Characters are rewritten by the model’s table, {spec.name}.": spec.precompiled_charsmap,
        "Spaces at the ends go, and runs of them become one.": spec.remove_extra_whitespaces,
        "A space is added, so that the first word looks like the others.": spec.add_dummy_prefix,
        "Each space becomes ▁.": spec.escape_whitespaces,
    }
    decode = {
        "Pieces are joined, and each ▁ becomes a space.": True,
        "The added space goes.": spec.add_dummy_prefix,
        "Byte tokens are joined into characters.": falls_back,
    }
    return Rules(
        normalize=tuple(Rule(sentence) for sentence, applies in normalize.items() if applies),
        pre_tokenize=(),
        decode=tuple(Rule(sentence) for sentence, applies in decode.items() if applies),
    )


def _model(proto: Any, unknown_id: int) -> Model:
    spec = proto.trainer_spec
    if spec.model_type not in (spec.BPE, spec.UNIGRAM):
        return NoModel("It is a SentencePiece word or character model, which is not replayed.")
    if any(piece.type == piece.UNUSED for piece in proto.pieces):
        return NoModel("Its vocabulary has pieces marked unused, which the replay does not model.")
    ids = {piece.piece: i for i, piece in enumerate(proto.pieces)}
    scores = {piece.piece: piece.score for piece in proto.pieces if piece.type == piece.NORMAL}
    shared: dict[str, Any] = {
        "id_of": ids.get,
        "unknown_id": unknown_id,
        "byte_fallback": spec.byte_fallback,
        "fuses_unknown": True,
        "bridges": bridges_in(scores),
    }
    if spec.model_type == spec.UNIGRAM:
        return UnigramModel(
            score=scores.get,
            longest=max(map(len, scores), default=1),
            unknown_score=min(scores.values(), default=0.0) - UNKNOWN_PENALTY,
            single_precision=True,
            **shared,
        )
    ordered = sorted(-score for piece, score in scores.items() if len(piece) > 1)

    def rank(left: str, right: str) -> int | None:
        score = scores.get(left + right)
        return None if score is None else bisect_left(ordered, -score)

    ranked_by = "A pair’s rank is the place, by score, of the piece that it makes."
    return BpeModel(rank=rank, ranked_by=ranked_by, **shared)
