"""Repairs, in place, to the character offsets that `tokenizers` reports."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from tokviz.tokenizers.spans import Integers

Normalize = Callable[[str], str]

# Enough to hold a base letter with its marks, or a Hangul syllable in parts.
_CONTEXT_CHARS = 4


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
