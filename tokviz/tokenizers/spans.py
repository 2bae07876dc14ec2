"""Holds tokens as NumPy columns, since a megabyte of text has too many for an object each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

SPECIAL = 1
UNKNOWN = 2
INSERTED = 4
SHARED = 8
ADDED = SPECIAL | INSERTED
"""A token with both flags is a special token that was put around the text."""


@dataclass(frozen=True)
class Spans:
    """Holds each token's id, flags and span in UTF-8 bytes. Spans ascend and never overlap."""

    ids: Integers
    starts: Integers
    ends: Integers
    flags: Integers
    own_pieces: list[str] | None = None
    """Where the tokenizer has no fixed vocabulary, the ids are indexes into this list."""

    def __len__(self) -> int:
        return len(self.ids)

    def part(self, tokens: slice = slice(None), shift: int = 0) -> "Spans":
        """Returns some of the tokens, moved along by `shift` bytes."""
        starts, ends = self.starts[tokens], self.ends[tokens]
        if shift:
            starts, ends = starts + shift, ends + shift
        return Spans(self.ids[tokens], starts, ends, self.flags[tokens], self.own_pieces)


def new_spans(ids: Integers, starts: Integers, ends: Integers) -> Spans:
    """Makes plain tokens. One of zero width is flagged as sharing the character before it."""
    flags = (starts == ends).view(np.uint8) * np.uint8(SHARED)
    return Spans(ids, starts.astype(np.int32), ends.astype(np.int32), flags)


def end_to_end(ids: Integers, widths: Integers) -> Spans:
    ends = widths.cumsum(dtype=np.int32)
    return new_spans(ids, ends - widths, ends)


def mark_inserted(spans: Spans, inserted: Mask) -> None:
    spans.flags[inserted] = (spans.flags[inserted] | SHARED | INSERTED) ^ SHARED


def inserted_specials(ids: list[int], at: int) -> Spans:
    place = np.full(len(ids), at, np.int32)
    flags = np.full(len(ids), ADDED, np.uint8)
    return Spans(np.array(ids, np.uint32), place, place, flags)


NO_TOKENS = inserted_specials([], 0)


def concatenate(parts: list[Spans]) -> Spans:
    if len(parts) == 1:
        return parts[0]
    return Spans(
        np.concatenate([part.ids for part in parts], dtype=np.uint32, casting="unsafe"),
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.ends for part in parts]),
        np.concatenate([part.flags for part in parts]),
    )


def gaps(spans: Spans, size: int) -> Integers:
    """Returns the `[start, end]` ranges of a text of `size` bytes that no token covers."""
    wide = spans.ends > spans.starts
    starts = np.concatenate(([0], spans.ends[wide]))
    ends = np.concatenate((spans.starts[wide], [size]))
    return np.array((starts, ends)).T[ends > starts]


def char_offsets(data: bytes) -> Integers:
    """Returns the byte offset of each character of UTF-8 `data`, and of its end."""
    octets = np.frombuffer(data + b"\0", np.uint8)
    return np.flatnonzero((octets & 0xC0) != 0x80)


def char_start(data: bytes, position: int) -> int:
    """Returns the start of the character at a position, which is first brought within `data`."""
    position = min(max(position, 0), len(data))
    while 0 < position < len(data) and data[position] & 0xC0 == 0x80:
        position -= 1
    return position
