"""Counts Claude's tokens with ctok, an unofficial reconstruction that has no ids."""

from tokviz.errors import TokenizerError
from tokviz.tokenizers.catalogue import Entry
from tokviz.tokenizers.engine import Engine


def load(entry: Entry) -> Engine:
    raise TokenizerError(f"{entry.name} cannot be loaded yet.")
