"""From a user's pattern to the texts that it matches, found in a process that can be stopped."""

import pickle
from functools import lru_cache

import regex

from tokviz._worker import ExhaustedError, Sandbox
from tokviz.errors import InputError, brief

PATTERN_SECONDS = 2
_MEMORY_BYTES = 2**30


def _prepare() -> None:
    """A new worker imports this module to find this function, before a pattern's time starts."""


_SANDBOX = Sandbox(_prepare, _MEMORY_BYTES)
_unpacked = lru_cache(maxsize=2)(pickle.loads)


def _matching(pattern: str, packed: bytes) -> bytes:
    try:
        search = regex.compile(pattern).search
    except (regex.error, OverflowError, RecursionError, ValueError, KeyError) as error:
        raise InputError(f"The pattern is not a regular expression: {brief(error)}.") from error
    # The last argument keeps the GIL, which is slow to let go of for each short text.
    return bytes([search(text, None, None, False) is not None for text in _unpacked(packed)])


def matching(pattern: str, packed: bytes) -> bytes:
    """A 1 or a 0 for each of a pickled list of texts."""
    try:
        return _SANDBOX.run(_matching, pattern, packed, seconds=PATTERN_SECONDS)
    except ExhaustedError as error:
        raise InputError(
            f"The pattern was stopped: it took over {PATTERN_SECONDS} s, or too much memory. "
            "A repeat inside a repeat is the usual cause."
        ) from error
