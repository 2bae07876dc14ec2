"""Takes ctok's pieces and the text that they came from, and returns each piece's byte span.

ctok normalizes a text, lowers some capitals, marks the edges of words and drops the space between
two words. Apart from that space, each of its characters is one character of the normalized text.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tokviz.tokenizers.spans import INSERTED, SHARED

# UTF-8 never uses these bytes, so they can stand for the markers among a piece's own.
_MARKERS = {"bow": 0xF8, "shift": 0xF9, "caps": 0xFA, "eow": 0xFB}
_WORD_START, _WORD_END = _MARKERS["bow"], _MARKERS["eow"]
_ESCAPE = re.compile(r"⟨(?:(bow|shift|caps|eow)|0x([0-9A-F]{2}))⟩".encode())
MARKER_NAMES = tuple(f"⟨{name}⟩" for name in _MARKERS)


class Span(NamedTuple):
    start: int
    end: int
    flags: int


class _Source(NamedTuple):
    """The bytes of the text that one normalized character came from."""

    start: int
    end: int
    char: str


def packed(piece: str) -> bytes:
    """Turns ctok's notation into bytes, with one for each marker."""
    return _ESCAPE.sub(
        lambda found: bytes([_MARKERS[found[1].decode()] if found[1] else int(found[2], 16)]),
        piece.encode(),
    )


def notation(piece: bytes) -> str:
    """Reverses `packed`."""
    names = dict(zip(_MARKERS.values(), MARKER_NAMES, strict=True))
    return re.sub(
        "[\udc80-\udcff]",
        lambda found: names.get(byte := ord(found[0]) & 0xFF, f"⟨0x{byte:02X}⟩"),
        piece.decode(errors="surrogateescape"),
    )


def without_markers(piece: bytes) -> bytes:
    return piece.replace(bytes([_WORD_START]), b" ").translate(None, bytes(_MARKERS.values()))


def place(pieces: Sequence[bytes], text: str, normalize: Callable[[str], str]) -> list[Span]:
    """Gives a span to each of the `packed` pieces. A word's first piece owns the space before."""
    data, stream = text.encode(), b"".join(pieces)
    sources = list(_sources(text, normalize))
    spans: list[Span] = []
    taken = at = owned = reached = 0
    is_verbatim = False
    for piece in pieces:
        start = None
        for byte in piece:
            at += 1
            if byte & 0xC0 == 0x80:
                reached += is_verbatim
                continue
            if byte == _WORD_END or taken == len(sources):
                continue
            source = sources[taken]
            # A marker or a space with no space under it was supplied by ctok.
            if (byte >= _WORD_START or byte == ord(" ")) and source.char != " ":
                continue
            taken += 1
            start = max(source.start, owned) if start is None else start
            # The tokens of a character's own bytes each keep theirs.
            own = data[source.start : source.end]
            is_verbatim = own == source.char.encode() and stream.startswith(own, at - 1)
            reached = source.start + 1 if is_verbatim else source.end
        if start is None or piece[0] & 0xC0 == 0x80:
            start = owned
        opens = _WORD_START <= piece[0] < _WORD_END or piece == b" " or not owned
        spans.append(Span(start, reached, 0 if reached > start else INSERTED if opens else SHARED))
        owned = reached
    return spans


def _sources(text: str, normalize: Callable[[str], str]) -> Iterator[_Source]:
    position = 0
    for cluster, normalized in _clusters(text, normalize):
        if cluster == normalized:
            for char in cluster:
                yield _Source(position, position := position + len(char.encode()), char)
            continue
        start, position = position, position + len(cluster.encode())
        for index, char in enumerate(normalized):
            yield _Source(position if index else start, position, char)


def _clusters(text: str, normalize: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Yields the shortest runs of the text that are normalized alone, each with its result."""
    if normalize(text) == text:
        yield text, text
        return
    start = end = 0
    for index, char in enumerate(text):
        alone = normalize(char)
        if not alone:
            continue
        if not end or not unicodedata.combining(alone[0]):
            before = normalize(text[start:end])
            if normalize(text[start : index + 1]) == before + alone:
                yield text[start:end], before
                yield text[end:index], ""
                start = index
        end = index + 1
    yield text[start:end], normalize(text[start:end])
