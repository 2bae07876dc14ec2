"""Takes the pieces of a prompt whose format is private, and returns its tokens with their owners.

A piece is a text that is encoded alone, or a stand-in for tokens whose ids are not published.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import SHARED, SPECIAL, Integers, Spans
from tokviz.tokenizers.split import Options, Split, split_text
from tokviz.tokenizers.workings import Workings

ADDED, TOOLS, SCHEMA, IMAGES = -1, -2, -3, -4
"""A token's owner is a message's index, the format (ADDED), or one of the other three."""


class Piece(NamedTuple):
    text: str
    owner: int = ADDED
    tokens: int | None = None
    """A stand-in is drawn as its text, and counts this many tokens."""


class Layout(NamedTuple):
    split: Split
    owners: Integers


def stand_in(label: str, tokens: int = 1, owner: int = ADDED) -> Piece:
    return Piece(f"⟨{label}⟩", owner, tokens)


class _WithStandIns(Engine):
    """It gives each stand-in a negative id, which is never shown."""

    def __init__(self, real: Engine, stand_ins: dict[str, int]) -> None:
        super().__init__(real.name, real.algorithm, real.vocab_size)
        self._real, self._labels = real, {i: text for text, i in stand_ins.items()}
        self.specials, self.added, self.opening_ids = real.specials, real.added, real.opening_ids
        self.has_ids, self.caveat = real.has_ids, real.caveat
        self.piece_markers = real.piece_markers

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        return self._real.encode(text, data, parse_special=parse_special)

    def encode_many(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        return self._real.encode_many(texts)

    def piece(self, token_id: int) -> str | None:
        return self._labels.get(token_id) or self._real.piece(token_id)

    def surface(self, token_id: int) -> bytes:
        return self._labels[token_id].encode() if token_id < 0 else self._real.surface(token_id)

    def _build_workings(self) -> Workings:
        return self._real.workings


def lay_out(engine: Engine, pieces: Sequence[Piece], after: Layout | None = None) -> Layout:
    """With `after`, the pieces follow a prompt that is already encoded."""
    stand_ins: dict[str, int] = {}

    @cache
    def encoded(text: str, tokens: int | None) -> tuple[Spans, bytes]:
        if tokens is None:
            split = split_text(engine, text, Options())
            return split.spans, split.data
        data, token_id = text.encode(), stand_ins.setdefault(text, -1 - len(stand_ins))
        # The first token lies on the label, and the others share it.
        starts, flags = np.full(tokens, len(data)), np.full(tokens, SPECIAL | SHARED)
        starts[0], flags[0] = 0, SPECIAL
        return Spans(np.full(tokens, token_id), starts, np.full(tokens, len(data)), flags), data

    pieces = [piece for piece in pieces if piece.text and piece.tokens != 0]
    parts = [encoded(piece.text, piece.tokens) for piece in pieces]
    owners = np.repeat([piece.owner for piece in pieces], [len(spans) for spans, _ in parts])
    if after:
        parts.insert(0, (after.split.spans, after.split.data))
        owners = np.concatenate([after.owners, owners])
    data = b"".join(raw for _, raw in parts)
    widths = np.array([len(raw) for _, raw in parts], np.int32)
    shifts = np.repeat(widths.cumsum() - widths, [len(spans) for spans, _ in parts])

    def column(name: str, kind: type[np.integer]) -> Integers:
        arrays = [np.zeros(0, kind), *(getattr(spans, name) for spans, _ in parts)]
        return np.concatenate(arrays, dtype=kind, casting="unsafe")

    starts, ends = (
        (column(name, np.int32) + shifts).astype(np.int32) for name in ("starts", "ends")
    )
    spans = Spans(column("ids", np.int64), starts, ends, column("flags", np.uint8))
    shown = _WithStandIns(engine, stand_ins) if stand_ins else engine
    split = Split(shown, data.decode(), data, spans, Options(parse_special=True))
    return Layout(split, owners.astype(np.int32))
