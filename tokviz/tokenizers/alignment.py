"""Turns the offsets that libraries report into exact byte spans that ascend and never overlap."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from tokviz.tokenizers.spans import Integers, Mask, Spans, mark_inserted, new_spans

_SPACE = ord(" ")
Normalize = Callable[[str], str]

# This many characters hold a base letter with its marks, or a Hangul syllable in parts.
_CONTEXT_CHARS = 4
# A key changes a few tokens, and looking each up is quicker than finding the distinct ones.
_FEW_IDS = 8


class Surfaces:
    """Holds the bytes that a run of tokens stands for, looked up once for each distinct id."""

    def __init__(self, ids: Integers, surface: Callable[[int], bytes]) -> None:
        if len(ids) <= _FEW_IDS:
            distinct, self._rows = ids, np.arange(len(ids))
        else:
            distinct, self._rows = np.unique(ids, return_inverse=True)
        self._table = [surface(token_id) for token_id in distinct.tolist()]
        self.widths = self.each(len)

    def each(self, measure: Callable[[bytes], int]) -> Integers:
        measured: Integers = np.array([measure(raw) for raw in self._table], np.int32)
        return measured.take(self._rows)

    def items(self, chosen: Mask | slice = slice(None)) -> list[bytes]:
        return list(map(self._table.__getitem__, self._rows[chosen].tolist()))


def from_offsets(
    ids: Integers, starts: Integers, ends: Integers, surfaces: Surfaces, data: bytes
) -> Spans:
    """Resolve whole-character offsets, which overlap wherever tokens share a character."""
    octets = np.frombuffer(data + b"\0", np.uint8)
    leads_with_space = surfaces.each(lambda raw: raw.startswith(b" ")).astype(bool)
    # The library lays a bare word-start marker on top of the next token's first character.
    on_next = np.append(starts[1:] == starts[:-1], False)
    inserted = leads_with_space & (surfaces.widths == 1) & on_next
    ends = np.where(inserted, starts, ends)

    owned = np.concatenate(([0], np.maximum.accumulate(ends)))
    overlaps = starts < owned[:-1]
    inserted &= ~overlaps
    starts, ends = np.maximum(starts, owned[:-1]), owned[1:].copy()

    # A marker stands for the space before its word, which some pipelines cut out first.
    takes_space = leads_with_space & (starts > owned[:-1]) & (octets[starts - 1] == _SPACE)
    takes_space &= (octets[starts] != _SPACE) | inserted
    starts = starts - takes_space
    inserted &= ~takes_space

    if overlaps.any():
        _divide_shared_characters(starts, ends, overlaps, surfaces, octets)
    spans = new_spans(ids, starts, ends)
    # A token of zero width can share a character only with a token that ends just before it.
    has_owner = np.maximum.accumulate(np.where(ends > starts, ends, -1)) == starts
    mark_inserted(spans, inserted | ((starts == ends) & ~has_owner))
    return spans


def _divide_shared_characters(
    starts: Integers, ends: Integers, overlaps: Mask, surfaces: Surfaces, octets: Integers
) -> None:
    """Where overlapping tokens spell their text byte for byte, give each its own bytes."""
    group = np.cumsum(~overlaps) - 1
    first = np.flatnonzero(~overlaps)
    last = np.append(first[1:], len(starts)) - 1
    widths = surfaces.widths
    fits = (last > first) & (np.add.reduceat(widths, first) == ends[last] - starts[first])
    chosen = fits[group]
    if not chosen.any():
        return
    before = np.cumsum(widths) - widths
    exact_starts = starts[first][group] + before - before[first][group]

    spelled = np.frombuffer(b"".join(surfaces.items(chosen)), np.uint8)
    lengths = widths[chosen]
    shift = exact_starts[chosen] - (np.cumsum(lengths) - lengths)
    differs = octets[np.arange(len(spelled)) + np.repeat(shift, lengths)] != spelled
    fits[np.repeat(group[chosen], lengths)[differs]] = False

    chosen = fits[group]
    starts[chosen] = exact_starts[chosen]
    ends[chosen] = exact_starts[chosen] + widths[chosen]


def from_content(
    ids: Integers, surfaces: Iterable[bytes], data: bytes, symbols: Callable[[bytes], list[bytes]]
) -> Spans | None:
    """Find each token's own bytes in turn, stepping over what the vocabulary dropped.

    `symbols` cuts a token into the units that can be dropped between. None if a token is not there.
    """
    starts: list[int] = []
    ends, position = [], 0
    for raw in surfaces:
        start = position
        if data.startswith(raw, position):
            position += len(raw)
        else:
            # A word-start marker with no space under it was supplied by the tokenizer.
            for index, symbol in enumerate(symbols(raw.removeprefix(b" "))):
                found = data.find(symbol, position)
                if found < 0:
                    return None
                if index == 0:
                    space = data.rfind(b" ", position, found) if raw.startswith(b" ") else -1
                    start = found if space < 0 else space
                position = found + len(symbol)
            if raw == b" " and (space := data.find(b" ", position)) >= 0 and starts:
                start, position = space, space + 1
        starts.append(start)
        ends.append(position)
    spans = new_spans(ids, np.array(starts, np.int32), np.array(ends, np.int32))
    mark_inserted(spans, spans.starts == spans.ends)
    return spans


def from_decoded(ids: Integers, surfaces: Sequence[bytes], data: bytes) -> Spans:
    """Place tokens on the text that they decode to, whose spacing the decoder may have changed."""
    ends, position = [], 0
    for raw in surfaces:
        bare = raw.strip(b" ")
        forms = (raw, bare, b" " + bare, "\ufffd".encode())
        position += len(next((form for form in forms if data.startswith(form, position)), b""))
        ends.append(position)
    edges = np.array([0, *ends], np.int32)
    edges[-1] = len(data)
    spans = new_spans(ids, edges[:-1], edges[1:])
    mark_inserted(spans, spans.starts == spans.ends)
    return spans


def undo_leading_slip(
    text: str,
    ids: Integers,
    starts: Integers,
    ends: Integers,
    cutters: Mapping[int, str],
    normalize: Normalize,
) -> None:
    """SentencePiece's normalizer forgets characters that it removes from the start of a section.

    Every offset in that section comes out too small. Sections lie between the `cutters`, the
    added tokens that are matched before normalizing.
    """
    is_removed = cache(lambda char: not normalize(char))
    cuts = [
        index
        for index in np.flatnonzero(np.isin(ids, list(cutters))).tolist()
        if cutters[int(ids[index])] in text[starts[index] : ends[index]]
    ]
    for before, after in zip([-1, *cuts], [*cuts, len(ids)], strict=True):
        position = opening = int(ends[before]) if before >= 0 else 0
        while position < len(text) and is_removed(text[position]):
            position += 1
        if position > opening:
            starts[before + 1 : after] += position - opening
            ends[before + 1 : after] += position - opening


def cover_composed_marks(text: str, starts: Integers, ends: Integers, normalize: Normalize) -> None:
    """When "e" and an accent are composed into "é", the library reports the "e" alone."""

    @cache
    def composed_length(context: str, gap: str) -> int:
        length = 0
        for index, char in enumerate(gap):
            before = context + gap[:index]
            if char.isascii() or char.isspace():
                break
            if not normalize(before + char).startswith(normalize(before)):
                length = index + 1
        return length

    codes = np.frombuffer((text + " ").encode("utf-32-le"), np.uint32)
    following = np.append(starts[1:], len(text))
    before_gap = (following > ends) & (codes.take(ends, mode="clip") > 0x7F)
    for index in np.flatnonzero(before_gap).tolist():
        end = int(ends[index])
        context = text[max(0, end - _CONTEXT_CHARS) : end]
        length = composed_length(context, text[end : min(following[index], end + _CONTEXT_CHARS)])
        # Every token that ends on the composed character reaches over all its parts.
        earlier = index
        while length and earlier >= 0 and ends[earlier] == end:
            ends[earlier] += length
            earlier -= 1
