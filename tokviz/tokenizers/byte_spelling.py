"""Converts bytes to and from GPT-2's printable spelling of them, in which b" the" is "Ġthe"."""

import re

BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")
"""A vocabulary that is not byte-level spells a lone byte this way."""

MARKERS = ("Ġ", "Ċ", "ĉ", "č")
"""These spell a space, a line feed, a tab and a carriage return."""

_PRINTABLE = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
_MOVED = [byte for byte in range(256) if byte not in _PRINTABLE]
_TO_LETTER = {byte: 256 + index for index, byte in enumerate(_MOVED)}
_TO_BYTE = {letter: byte for byte, letter in _TO_LETTER.items()}


def spell(raw: bytes) -> str:
    return raw.decode("latin-1").translate(_TO_LETTER)


def unspell(piece: str) -> bytes:
    try:
        return piece.translate(_TO_BYTE).encode("latin-1")
    except UnicodeEncodeError:  # A piece outside this spelling stands for itself.
        return piece.encode()
