"""Makes an engine from any tokenizer.json, through Hugging Face's `tokenizers`."""

import json
import re
import threading
from collections.abc import Sequence, Sized
from functools import cached_property, partial
from itertools import chain

import numpy as np
from tokenizers import Encoding, Tokenizer, models

from tokviz.errors import TokenizerError
from tokviz.tokenizers.alignment import (
    Surfaces,
    cover_composed_marks,
    from_content,
    from_offsets,
    undo_leading_slip,
)
from tokviz.tokenizers.byte_spelling import BYTE_PIECE, MARKERS, spell, unspell
from tokviz.tokenizers.engine import Engine, ModelInput, flattened
from tokviz.tokenizers.huggingface_workings import HuggingFaceWorkings, normalized, settings_of
from tokviz.tokenizers.spans import SPECIAL, UNKNOWN, Integers, Spans, char_offsets, end_to_end
from tokviz.tokenizers.workings import Workings

_SHORT_TEXT_BYTES = 2_500


class HuggingFaceEngine(Engine):
    is_portable = True

    def __init__(self, name: str, source: str) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_str(source)
        model = tokenizer.model
        # Stored truncation, padding and dropout are training settings: none may reach a count.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        if isinstance(model, models.BPE):
            model.dropout = None

        stages = (tokenizer.normalizer, tokenizer.pre_tokenizer, tokenizer.decoder)
        pipeline = json.dumps([settings_of(stage) for stage in stages], ensure_ascii=False)
        self._byte_level = '"ByteLevel"' in pipeline
        self._word_start = "▁" if "▁" in pipeline else " "
        self._byte_fallback = '"ByteFallback"' in pipeline or getattr(model, "byte_fallback", False)
        self._prefix = getattr(model, "continuing_subword_prefix", None) or ""
        self._suffix = getattr(model, "end_of_word_suffix", None) or ""
        algorithm = ("byte-level " if self._byte_level else "") + type(model).__name__
        super().__init__(name, algorithm, _id_count(tokenizer))
        byte_marker = "<0x..>" if self._byte_fallback else ""
        markers = (self._prefix, self._word_start.strip(), self._suffix, byte_marker)
        self.piece_markers = (*(MARKERS if self._byte_level else ()), *filter(None, markers))

        self._normalize = partial(normalized, tokenizer)
        self._added = tokenizer.get_added_tokens_decoder()
        self.specials = {token.content: i for i, token in self._added.items() if token.special}
        self._special_ids = set(self.specials.values())
        self.added = {token.content: i for i, token in self._added.items() if not token.special}
        self.unknown_id = _unknown_id(tokenizer, source)
        self._take_over_post_processing()
        # Calls take turns, since parsing special tokens is a setting of the whole tokenizer.
        self._lock = threading.Lock()

    def _take_over_post_processing(self) -> None:
        """Learn what the post-processor adds, then remove it: it trims spaces from offsets."""
        probe = Tokenizer(models.WordLevel({"a": 0}, unk_token="a"))
        probe.post_processor = self._post_processor = self._tokenizer.post_processor
        wrapped = probe.encode("a")
        is_added = wrapped.special_tokens_mask
        if all(is_added):
            raise TokenizerError(f"{self.name} has a template with no $A, which drops every text.")
        middle = is_added.index(0)
        self.opening_ids = wrapped.ids[:middle]
        for place in range(middle + 1, len(is_added)):
            if is_added[place]:
                self.closing_ids.append(wrapped.ids[place])
            else:
                self.repeats_at.append(len(self.closing_ids))
        self._tokenizer.post_processor = None

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        return self.encode_parts([data], parse_special=parse_special)[0]

    def encode_parts(self, parts: Sequence[bytes], *, parse_special: bool) -> list[Spans]:
        texts = [part.decode() for part in parts]
        with self._lock:
            self._tokenizer.encode_special_tokens = not parse_special
            if sum(map(len, parts)) <= _SHORT_TEXT_BYTES:
                encodings = [self._tokenizer.encode(t, add_special_tokens=False) for t in texts]
            else:  # Unlike `encode`, the batch call releases the GIL, but wakes other threads.
                encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        encoded = zip(texts, parts, encodings, strict=True)
        return [self._spans(*each, parse_special) for each in encoded]

    def _spans(self, text: str, data: bytes, encoding: Encoding, parse_special: bool) -> Spans:
        ids = np.array(encoding.ids, np.int64)
        surfaces = Surfaces(ids, self.surface)
        spans = self._place_by_content(text, data, ids, surfaces)
        if spans is None:
            pairs = np.fromiter(chain.from_iterable(encoding.offsets), np.int64, 2 * len(ids))
            spans = self._place_by_offsets(text, data, ids, pairs, surfaces, parse_special)
        self._mark_kinds(spans, data)
        return spans

    def _place_by_content(
        self, text: str, data: bytes, ids: Integers, surfaces: Surfaces
    ) -> Spans | None:
        if surfaces.widths.sum() == len(data) and b"".join(surfaces.items()) == data:
            return end_to_end(ids, surfaces.widths)
        # BPE with no unknown token skips what it lacks, and its offsets slip for the rest of the
        # word. The tokens' own bytes are the guide then, if normalizing has moved nothing.
        if self.unknown_id is not None or self._byte_fallback:
            return None
        normal = self._normalize(text)
        if not self._lacks_a_symbol_of(normal):
            return None
        target = normal.encode()
        if not np.array_equal(char_offsets(target), char_offsets(data)):
            return None
        return from_content(ids, surfaces.items(), target, self._symbols)

    def _place_by_offsets(
        self,
        text: str,
        data: bytes,
        ids: Integers,
        pairs: Integers,
        surfaces: Surfaces,
        parse_special: bool,
    ) -> Spans:
        starts, ends = pairs[0::2], pairs[1::2]
        if self._slips_after_removal:
            cutters = {
                i: token.content
                for i, token in self._added.items()
                if not token.normalized and (parse_special or not token.special)
            }
            undo_leading_slip(text, ids, starts, ends, cutters, self._normalize)
        if self._tokenizer.normalizer is not None and not text.isascii():
            cover_composed_marks(text, starts, ends, self._normalize)
        offsets = char_offsets(data)
        starts, ends = offsets.take(starts, mode="clip"), offsets.take(ends, mode="clip")
        return from_offsets(ids, starts, ends, surfaces, data)

    def _mark_kinds(self, spans: Spans, data: bytes) -> None:
        if not self._special_ids.isdisjoint(spans.ids.tolist()):
            spans.flags[np.isin(spans.ids, list(self._special_ids))] |= SPECIAL
        if self.unknown_id is None:
            return
        unknown = spans.ids == self.unknown_id
        if not unknown.any():
            return
        marker = self.surface(self.unknown_id)
        if marker in data:  # "[UNK]" typed out and matched as a marker is not unknown text.
            for index in np.flatnonzero(unknown & (spans.flags == SPECIAL)).tolist():
                unknown[index] = data[spans.starts[index] : spans.ends[index]].strip() != marker
        spans.flags[unknown] = (spans.flags[unknown] | SPECIAL | UNKNOWN) ^ SPECIAL

    def _symbols(self, raw: bytes) -> list[bytes]:
        if self._byte_level:
            return [bytes([byte]) for byte in raw]
        return [char.encode() for char in raw.decode(errors="ignore")]

    def _lacks_a_symbol_of(self, text: str) -> bool:
        chars = "".join(set(text) - {" "})
        symbols = set(spell(chars.encode()) if self._byte_level else chars)
        return any(self._tokenizer.token_to_id(symbol) is None for symbol in symbols)

    @cached_property
    def _slips_after_removal(self) -> bool:
        with self._lock:
            offsets = self._tokenizer.encode("\x10\x10a").offsets
        return not self._normalize("\x10") and bool(offsets) and offsets[-1][1] < 3

    def encode_bare(self, text: str) -> Sized:
        with self._lock:
            self._tokenizer.encode_special_tokens = True
            ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def encode_many(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        with self._lock:
            self._tokenizer.encode_special_tokens = True
            encodings = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return flattened([encoding.ids for encoding in encodings])

    def encode_inputs(self, inputs: Sequence[Sequence[str]]) -> list[ModelInput]:
        pad = next((piece for piece in ("[PAD]", "<pad>") if piece in self.specials), None)
        if pad is None or not self.closing_ids:
            return []
        with self._lock:
            self._tokenizer.encode_special_tokens = False
            self._tokenizer.post_processor = self._post_processor
            self._tokenizer.enable_padding(pad_id=self.specials[pad], pad_token=pad)
            try:
                batch = [tuple(texts) if len(texts) > 1 else texts[0] for texts in inputs]
                encodings = self._tokenizer.encode_batch(batch)
            finally:
                self._tokenizer.no_padding()
                self._tokenizer.post_processor = None
        return [ModelInput(each.ids, each.type_ids, each.attention_mask) for each in encodings]

    def all_ids(self) -> Sequence[int]:
        return sorted(set(self._tokenizer.get_vocab().values()))

    def to_json(self) -> str:
        with self._lock:
            self._tokenizer.post_processor = self._post_processor
            try:
                return str(self._tokenizer.to_str())
            finally:
                self._tokenizer.post_processor = None

    def _build_workings(self) -> Workings:
        return HuggingFaceWorkings(self._tokenizer, self.unknown_id, byte_level=self._byte_level)

    def piece(self, token_id: int) -> str | None:
        return self._tokenizer.id_to_token(token_id) if 0 <= token_id < 2**32 else None

    def surface(self, token_id: int) -> bytes:
        if token_id in self._added:
            return str(self._added[token_id].content).encode()
        piece = self.piece(token_id) or ""
        if self._byte_fallback and (found := BYTE_PIECE.fullmatch(piece)):
            return bytes.fromhex(found[1])
        piece = piece.removeprefix(self._prefix).removesuffix(self._suffix) or piece
        return unspell(piece) if self._byte_level else piece.replace(self._word_start, " ").encode()

    def decode(self, ids: Sequence[int]) -> bytes:
        decoded = str(self._tokenizer.decode(list(ids), skip_special_tokens=False))
        if self._byte_level and "\ufffd" in decoded:  # Keep the bytes of a broken character.
            raw = super().decode(ids)
            if raw.decode(errors="replace") == decoded:
                return raw
        return decoded.encode()


def _id_count(tokenizer: Tokenizer) -> int:
    """Returns the highest id plus one. The library counts entries, so it misses gaps in the ids."""
    entries: int = tokenizer.get_vocab_size()
    # Reading the whole vocabulary takes several times as long as this check.
    if None not in map(tokenizer.id_to_token, range(entries)):
        return entries
    return int(max(tokenizer.get_vocab().values())) + 1


def _unknown_id(tokenizer: Tokenizer, source: str) -> int | None:
    # The Python binding of Unigram does not expose the unknown id.
    if isinstance(tokenizer.model, models.Unigram):
        found = re.search(r'(?<!\\)"unk_id"\s*:\s*(\d+|null)', source)
        unknown_id: int | None = json.loads(found[1]) if found else None
        return unknown_id
    unknown = getattr(tokenizer.model, "unk_token", None)
    return tokenizer.token_to_id(unknown) if unknown else None
