"""Counts Claude's tokens with ctok, an unofficial reconstruction that has no ids.

ctok counts a whole message. A count here leaves out the message's frame of fixed tokens.
"""

import re
from array import array
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import numpy as np

from tokviz.errors import InputError, TokenizerError
from tokviz.tokenizers import claude_parts, claude_spans
from tokviz.tokenizers.catalogue import Entry, entries
from tokviz.tokenizers.claude_parts import STAND_INS, Part
from tokviz.tokenizers.engine import Engine, no_ids
from tokviz.tokenizers.spans import Integers, Spans
from tokviz.tokenizers.workings import NoModel, Rules, Word, Workings, as_one_word

NOT_INSTALLED = (
    "Counting Claude’s tokens needs the ctok package, which runs only on Python 3.12 or newer. "
    "Install Python 3.12 or newer, then reinstall tokviz."
)
_VERSIONS = {"claude-v3": "3.0", "claude-v4.7": "4.7"}
_FRAME_TOKEN = "⟨pad⟩"
_HEX = re.compile("(?:[0-9a-f]{2})+")
_KEPT_BYTES = 40_000_000
# A kept part takes about this much memory besides its text and its tokens.
_BYTES_PER_PART = 220
_COLUMNS = 4
"""A token is kept as its id, the bytes dropped before it, its own bytes and its flags."""


def is_installed() -> bool:
    return find_spec("ctok") is not None


def lacks_ctok(name: str) -> bool:
    """Whether this is one of Claude's tokenizers, on a Python where it cannot be loaded."""
    return name in _VERSIONS and not is_installed()


def load(entry: Entry) -> Engine:
    return ClaudeEngine(entry.name, _VERSIONS[entry.name])


def _ctok() -> ModuleType:
    try:
        return import_module("ctok")
    except ImportError as error:
        raise TokenizerError(NOT_INSTALLED) from error


@cache
def _numbered_pieces(version: str) -> list[bytes]:
    """Lists all that ctok can emit, in an order that is the same in every process."""
    pieces = {bytes([byte]) for byte in range(256)}
    for piece in _ctok().pieces(version):
        pieces.add(claude_spans.packed(piece))
        # ctok lists a contraction without its end, and the start of a character in hexadecimal.
        if piece.startswith("'"):
            pieces.add(claude_spans.packed(piece + "⟨eow⟩"))
        elif _HEX.fullmatch(piece):
            pieces.add(bytes.fromhex(piece))
    return sorted(pieces)


class _KeptParts(dict[Part, bytes]):
    """Counts a part when it is first looked up, and forgets all parts when they grow too many."""

    def __init__(self, count: Callable[[Part], bytes]) -> None:
        self._count = count
        self._size = 0

    def __missing__(self, part: Part) -> bytes:
        tokens = self._count(part)
        if self._size > _KEPT_BYTES:
            self.clear()
            self._size = 0
        self._size += _BYTES_PER_PART + 2 * sum(map(len, part)) + len(tokens)
        self[part] = tokens
        return tokens


class _ClaudeWorkings(Workings):
    rules = Rules((), (), ())
    model = NoModel("Anthropic does not publish how Claude cuts a word.")

    def words(self, text: str, *, parse_special: bool) -> list[Word]:
        return as_one_word(text)


class ClaudeEngine(Engine):
    """`version` is ctok's: "3.0", "4.7", or "4.8", which is 4.7's vocabulary in a shorter frame."""

    has_ids = False
    separable = True
    piece_markers = (*claude_spans.MARKER_NAMES, "⟨0x..⟩")

    def __init__(self, name: str, version: str) -> None:
        super().__init__(name, "reconstruction", None)
        ctok = _ctok()
        self.version = version
        self.caveat = entries()["claude-v3"].caveat
        self._tokenize = partial(ctok.tokenize, version=version)
        self._normalize = partial(ctok.normalize, version=version)
        self.frame_tokens: int = self._tokenize("a").count(_FRAME_TOKEN)
        """A request of one user message has this many tokens besides those of its text."""
        self._skipped = [
            len(self._tokenize(stand_in)) if stand_in else self.frame_tokens
            for stand_in in STAND_INS
        ]
        self._pieces = _numbered_pieces(version)
        self._numbers = {piece: number for number, piece in enumerate(self._pieces)}
        self._packed = cache(claude_spans.packed)
        self._kept = _KeptParts(self._count_part)
        self._tokens("a")  # The pattern is compiled now, so that the first key does not wait.

    def ends_word(self, char: str) -> bool:
        return claude_parts.ends_word(char)

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        ids, dropped, widths, flags = _columns(self._tokens(text))
        ends = (dropped + widths).cumsum(dtype=np.int32)
        return Spans(ids.astype(np.uint32), ends - widths, ends, flags.astype(np.uint8))

    def encode_many(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        runs = [self._tokens(text) for text in texts]
        sizes = np.array([*map(len, runs)], int)
        ids = _columns(b"".join(runs))[0]
        return ids.astype(np.uint32), sizes // (_COLUMNS * ids.itemsize)

    def piece(self, token_id: int) -> str | None:
        is_known = 0 <= token_id < len(self._pieces)
        return claude_spans.notation(self._pieces[token_id]) if is_known else None

    def surface(self, token_id: int) -> bytes:
        return claude_spans.without_markers(self._pieces[token_id])

    def decode(self, ids: Sequence[int]) -> bytes:
        raise InputError(no_ids(self.name, "there is nothing to decode"))

    def _build_workings(self) -> Workings:
        return _ClaudeWorkings()

    def _tokens(self, text: str) -> bytes:
        return b"".join(map(self._kept.__getitem__, claude_parts.parts_of(text)))

    def _count_part(self, part: Part) -> bytes:
        text = "".join(part)
        kind = part.index(text)
        spelled = self._tokenize(STAND_INS[kind] + text)[self._skipped[kind] :]
        pieces = [*map(self._packed, spelled)]
        tokens, position = array("i"), 0
        for piece, span in zip(
            pieces, claude_spans.place(pieces, text, self._normalize), strict=True
        ):
            tokens.extend(
                (self._numbers[piece], span.start - position, span.end - span.start, span.flags)
            )
            position = span.end
        return tokens.tobytes()


def _columns(tokens: bytes) -> Integers:
    return np.frombuffer(tokens, np.int32).reshape(-1, _COLUMNS).T
