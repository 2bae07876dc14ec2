"""Takes text, and labels the characters that would draw as nothing or act on the page."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

_C0 = (
    "NUL SOH STX ETX EOT ENQ ACK BEL BS TAB LF VT FF CR SO SI "
    "DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US"
)
_LABELS = {
    **{chr(code): label for code, label in enumerate(_C0.split())},
    "\x7f": "DEL",
    "\xa0": "NBSP",
    "\xad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u202d": "LRO",
    "\u202e": "RLO",
    "\u2060": "WJ",
    "\ufe0e": "VS15",
    "\ufe0f": "VS16",
    "\ufeff": "BOM",
}
_ACTIVE = r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]"
_BLANK = r"[\p{Default_Ignorable_Code_Point}\p{Zs}]"
_IS_ACTIVE = regex.compile(_ACTIVE)
_IS_BLANK = regex.compile(_BLANK)
_IS_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_PLAIN_RUNS = regex.compile(rf"{_ACTIVE}|(?:(?!{_ACTIVE}).)+")
_GLYPHS = regex.compile(rf"{_ACTIVE}|\X")


class Run(NamedTuple):
    kind: Literal["text", "space", "tab", "newline", "label"]
    text: str


def label(char: str) -> str:
    # `cells.to_text` turns a stray byte into one of these surrogates.
    if "\udc80" <= char <= "\udcff":
        return f"0x{ord(char) - 0xDC00:02X}"
    return _LABELS.get(char) or f"U+{ord(char):04X}"


def runs(text: str, *, reveal: bool) -> Iterator[Run]:
    """Controls are always labelled, as is text that is all invisible. `reveal` marks the rest."""
    reveal = reveal or _IS_INVISIBLE.fullmatch(text) is not None
    for part in (_GLYPHS if reveal else _PLAIN_RUNS).findall(text):
        if part == "\n":
            yield Run("newline", part)
        elif part in (" ", "\t"):
            yield Run(("space" if part == " " else "tab") if reveal else "text", part)
        elif _IS_ACTIVE.match(part):
            yield Run("label", label(part))
        elif not reveal:
            yield Run("text", part)
        else:
            # A joiner stays in its glyph, which is then followed by the joiner's label.
            blanks = _IS_BLANK.findall(part)
            if len(blanks) < len(part):
                yield Run("text", part)
            yield from (Run("label", label(char)) for char in blanks if char != " ")


def as_plain_text(text: str, *, reveal: bool = False) -> str:
    """Writes a text as one line without control characters, for terminals and tooltips."""
    symbols = {"space": "·", "tab": "→", "newline": "↵"}
    return "".join(
        f"‹{run.text}›" if run.kind == "label" else symbols.get(run.kind, run.text)
        for run in runs(text, reveal=reveal)
    )
