"""Cuts a text into short parts that ctok counts alone as it would in the whole text.

No piece of ctok's reaches past the end of a word, a number or a Chinese or Korean character. What
follows such an end depends only on whether it was a word's, since a word absorbs the next space.
A part is therefore counted behind a stand-in, and most parts of a long text are repeats.
"""

import re
import unicodedata
from functools import cache

import regex

Part = tuple[str, str, str]
"""One of the three is the part's text: it opens the text, follows no word, or follows a word."""
STAND_INS = ("", "日", "a")
"""These stand for what comes before each kind of part."""

_SINGLES = "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
"""These Chinese and Korean characters are counted one by one, and form no words."""
_JAMO = "\u1100-\u11ff"
_NO_WORDS = re.compile(f"[{_SINGLES}{_JAMO}\u3000-\u303f\uf900-\ufaff]")
_ALPHABETIC = regex.compile(r"\p{Alphabetic}")


def ends_word(char: str) -> bool:
    """Whether a character is a word's letter, whatever normalizing does to the text before it."""
    return (
        len(char) == 1
        and char < "\U00010000"
        and unicodedata.category(char)[0] in "LM"
        and not unicodedata.combining(char)
        and bool(_ALPHABETIC.match(char))
        and not _NO_WORDS.match(char)
        and unicodedata.is_normalized("NFC", char)
    )


@cache
def _pattern() -> re.Pattern[str]:
    letters = "".join(filter(ends_word, map(chr, range(0x10000))))
    # ctok removes a carriage return, so one that is alone may lie inside a word.
    between = rf"[\t\n -/:-@\[-`{{-~、。，{_SINGLES}]|\r\n"
    end = rf"[{letters}](?={between}|[0-9])|[{_SINGLES}](?![{_JAMO}])|[0-9](?={between}|[A-Za-z])"
    part = rf"(.*?(?:{end}|.\Z))"
    return re.compile(rf"\A{part}|(?<=[0-9{_SINGLES}]){part}|{part}", re.DOTALL)


def parts_of(text: str) -> list[Part]:
    return _pattern().findall(text)
