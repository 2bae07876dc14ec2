"""Takes an engine and a text, and returns a `Split`: the text with its tokens.

A seam is a space that follows a letter or digit. For engines marked `separable`, no token spans one
and no rule looks across one, so each side can be encoded alone. That keeps the cost of a huge text
linear, and lets an edit be encoded without the text around it. An engine may allow fewer seams.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz.errors import InputError
from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.spans import (
    INSERTED,
    SHARED,
    SPECIAL,
    UNKNOWN,
    Integers,
    Spans,
    concatenate,
    gaps,
    inserted_specials,
)

Kind = Literal["text", "special", "unknown"]
_BATCH = 5_000
# A text is encoded in parts of this size, as `tokenizers` takes 150 bytes of memory per byte.
_PART_BYTES = 50_000
_PARTS_AT_ONCE = 4
# Without a seam among this many spaces, the search gives up, which is always safe.
_SPACES_TRIED = 64


@dataclass(frozen=True, slots=True)
class Token:
    """One token. `start` and `end` are offsets into the UTF-8 bytes of the text."""

    id: int
    piece: str
    start: int
    end: int
    kind: Kind
    inserted: bool
    shared: bool


class Options(NamedTuple):
    add_special: bool = False
    parse_special: bool = False


@dataclass(frozen=True)
class Split:
    engine: Engine
    text: str
    data: bytes
    spans: Spans
    options: Options

    def __len__(self) -> int:
        return len(self.spans)

    def __iter__(self) -> Iterator[Token]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[Token]]:
        return (self.tokens(first, first + _BATCH) for first in range(0, len(self), _BATCH))

    def tokens(self, first: int, stop: int) -> list[Token]:
        spans = self.spans
        columns = (spans.ids, spans.starts, spans.ends, spans.flags)
        return [
            Token(i, self.piece(i), start, end, kind_of(f), bool(f & INSERTED), bool(f & SHARED))
            for i, start, end, f in zip(*(c[first:stop].tolist() for c in columns), strict=True)
        ]

    def touching(self, start: int, end: int) -> range:
        """Returns the tokens that lie on a range of bytes.

        An inserted token goes with the text after it, and a shared one with the text before it.
        """
        starts, ends, flags = self.spans.starts.data, self.spans.ends.data, self.spans.flags.data
        first = bisect_right(ends, start)
        while first and starts[first - 1] == start and not flags[first - 1] & SHARED:
            first -= 1
        if end == len(self.data):
            return range(first, len(self))
        stop = bisect_left(starts, end)
        while stop < len(self) and starts[stop] == end and flags[stop] & SHARED:
            stop += 1
        return range(first, stop)

    def piece(self, token_id: int) -> str:
        own = self.spans.own_pieces
        return own[token_id] if own is not None else self.engine.piece(token_id) or ""

    def decode(self, ids: Sequence[int]) -> bytes:
        if self.spans.own_pieces is not None:
            return " ".join(map(self.piece, ids)).encode()
        return self.engine.decode(ids)

    @cached_property
    def dropped(self) -> Integers:
        return gaps(self.spans, len(self.data))


def kind_of(flags: int) -> Kind:
    return "special" if flags & SPECIAL else "unknown" if flags & UNKNOWN else "text"


def to_utf8(text: str) -> bytes:
    """Encodes a text as UTF-8, and refuses one that is too long or has a lone surrogate."""
    check_size(len(text), MAX_TEXT_BYTES, "The text")
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"Character {error.start + 1:,} is a lone surrogate (U+{ord(text[error.start]):04X}): "
            "half of an emoji or other character, which UTF-8 cannot hold. Delete or retype it."
        ) from error
    check_size(len(data), MAX_TEXT_BYTES, "The text")
    return data


def split_text(engine: Engine, text: str, options: Options) -> Split:
    data = to_utf8(text)
    return Split(engine, text, data, _encode(engine, data, range(len(data)), options), options)


@dataclass(frozen=True)
class Edit:
    """A new text, and the stretch of it that must be encoded again to update an earlier split."""

    earlier: Split
    text: str
    data: bytes
    stretch: range

    @classmethod
    def between(cls, earlier: Split, text: str) -> "Edit":
        data = to_utf8(text)
        engine, whole = earlier.engine, range(len(data))
        stretch = edited_stretch(engine, earlier.data, data) if engine.separable else whole
        return cls(earlier, text, data, stretch)

    def apply(self) -> Split:
        """Gives the same result as `split_text` would on the whole text."""
        earlier, data, stretch = self.earlier, self.data, self.stretch
        spans = _encode(earlier.engine, data, stretch, earlier.options)
        if len(stretch) < len(data):
            growth = len(data) - len(earlier.data)
            replaced = earlier.touching(stretch.start, stretch.stop - growth)
            before = earlier.spans.part(slice(replaced.start))
            after = earlier.spans.part(slice(replaced.stop, None), growth)
            spans = concatenate([before, spans, after])
        return Split(earlier.engine, self.text, data, spans, earlier.options)


def _part_ranges(engine: Engine, data: bytes, stretch: range) -> list[range]:
    ranges: list[range] = []
    start = stretch.start
    while start < stretch.stop or not ranges:
        stop = seam_after(engine, data, start + _PART_BYTES) if engine.separable else stretch.stop
        ranges.append(range(start, min(stop, stretch.stop)))
        start = stop
    return ranges


def _encode(engine: Engine, data: bytes, stretch: range, options: Options) -> Spans:
    parts: list[Spans] = []
    ranges = _part_ranges(engine, data, stretch)
    for place in range(0, len(ranges), _PARTS_AT_ONCE):
        group = ranges[place : place + _PARTS_AT_ONCE]
        # SentencePiece marks the start of a text, so a later part is given a word to follow.
        raws = [(b"a" if part.start else b"") + data[part.start : part.stop] for part in group]
        with splitting_errors(engine):
            encoded = engine.encode_parts(raws, parse_special=options.parse_special)
        for part, raw, spans in zip(group, raws, encoded, strict=True):
            lead = len(raw) - len(part)
            first = bisect_left(spans.starts.data, lead)
            parts.append(spans.part(slice(first, None), part.start - lead))
    # `spans` is the whole text's where it is repeated, since such a tokenizer is not separable.
    if options.add_special and stretch.stop == len(data) and (ids := engine.ids_after(spans.ids)):
        parts.append(inserted_specials(ids, len(data)))
    if options.add_special and engine.opening_ids and stretch.start == 0:
        parts.insert(0, inserted_specials(engine.opening_ids, 0))
    return concatenate(parts)


def _is_seam(engine: Engine, data: bytes, space: int) -> bool:
    return engine.ends_word(data[max(0, space - 4) : space].decode(errors="ignore")[-1:])


def seam_before(engine: Engine, data: bytes, position: int) -> int:
    """Returns the last seam whose space lies before `position`, or 0."""
    for _ in range(_SPACES_TRIED):
        position = data.rfind(b" ", 0, position)
        if position < 0:
            break
        if _is_seam(engine, data, position):
            return position
    return 0


def seam_after(engine: Engine, data: bytes, position: int) -> int:
    """Returns the first seam whose letter lies at or after `position`, or the end."""
    position += 3  # The letter may be four bytes long.
    for _ in range(_SPACES_TRIED):
        position = data.find(b" ", position + 1)
        if position < 0:
            break
        if _is_seam(engine, data, position):
            return position
    return len(data)


def shared_start(first: bytes, second: bytes) -> int:
    """Counts the bytes that are the same from the start."""
    size = min(len(first), len(second))
    if first[:size] == second[:size]:  # This is the usual case while someone types at the end.
        return size
    differs = np.frombuffer(first, np.uint8, size) != np.frombuffer(second, np.uint8, size)
    return int(differs.argmax())


def edited_stretch(engine: Engine, old: bytes, new: bytes) -> range:
    """Returns the range of `new`, from seam to seam, outside which it is the same as `old`."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    return range(seam_before(engine, new, head), seam_after(engine, new, len(new) - tail))
