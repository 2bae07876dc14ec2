"""From a tokenizer to an index of its vocabulary: each entry's text, kind, script and length."""

import pickle
import re
from dataclasses import dataclass
from functools import cache, cached_property
from html import escape
from urllib.parse import urlencode

import numpy as np
import regex
from cachetools.func import ttl_cache

from tokviz._limits import MAX_BROWSED_ENTRIES
from tokviz.errors import InputError
from tokviz.render.markup import line_html
from tokviz.runtime.uploads import KEPT_SECONDS
from tokviz.tokenizers.byte_spelling import BYTE_PIECE
from tokviz.tokenizers.engine import Engine, no_ids
from tokviz.tokenizers.spans import Integers

KINDS = {
    "word": "Words and their parts",
    "code": "Code-like",
    "digits": "Digits",
    "whitespace": "Whitespace",
    "symbol": "Punctuation and symbols",
    "fragment": "Byte fragments",
    "special": "Special",
}
WORD, CODE, DIGITS, WHITESPACE, SYMBOL, FRAGMENT, SPECIAL = range(len(KINDS))
_NAMED_SCRIPTS = (
    "Latin Cyrillic Han Arabic Devanagari Hangul Hiragana Katakana Greek Hebrew Thai Bengali Tamil "
    "Telugu Kannada Malayalam Gujarati Gurmukhi Oriya Sinhala Myanmar Khmer Lao Tibetan Georgian "
    "Armenian Ethiopic"
)
SCRIPTS = ("", *_NAMED_SCRIPTS.split(), "Other scripts")
"""The empty name is for a token with no letter."""

_SCRIPT = regex.compile(
    "|".join(rf"(\p{{Script={name}}})" for name in SCRIPTS[1:-1])
    + r"|([^\p{Script=Common}\p{Script=Inherited}])"
)
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_CODE = re.compile(r"[_(){}\[\]<>=;\\/#$@&|*]|::|^\.[A-Za-z]|[a-z][A-Z]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SPARE_SLOT = re.compile(r"\[unused\d+\]|<unused\d+>|\[REFERENCE_DOC_\d+\]")


@dataclass(frozen=True, eq=False)
class Index:
    """Each list and array has a row for each entry, in the order of ids."""

    engine: Engine
    key: str
    title: str
    ids: Integers
    pieces: list[str]
    texts: list[str]
    """What each stands for. A WordPiece that begins a word gets a space, as other tokens have."""
    kinds: Integers
    scripts: Integers
    lengths: Integers
    """A length is in characters, or in bytes for a fragment."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def folded(self) -> list[str]:
        return [text.lower() for text in self.texts]

    @cached_property
    def packed(self) -> bytes:
        """The texts, ready to cross to another process."""
        return pickle.dumps(self.texts)

    @cached_property
    def groups(self) -> Integers:
        """A word's script, or else the number of scripts plus the kind."""
        return np.where(self.kinds == WORD, self.scripts, len(SCRIPTS) + self.kinds)

    def link(self, row: int, limit: int = 30) -> str:
        query = urlencode({"tokenizer": self.key, "ids": self.ids[row]})
        # The space that the index gives a WordPiece is for comparing, and is not in its length.
        text = (self.pieces if "##" in self.engine.piece_markers else self.texts)[row]
        return (
            f'<a class="tv-token" href="./?{escape(query)}" title="Open in Explore">'
            f"{line_html(text, limit=limit) or '∅'}</a>"
        )


@cache
def _script_of_letter(char: str) -> int:
    found = _LETTER.match(char) and _SCRIPT.match(char)
    return found.lastindex or 0 if found else 0


def _kind_and_script(text: str) -> tuple[int, int]:
    script = next(filter(None, map(_script_of_letter, text)), 0)
    core = text.strip()
    if not core:
        return WHITESPACE, 0
    if core.isascii() and len(core) > 1 and _CODE.search(core):
        return CODE, script
    if script:
        return WORD, script
    return DIGITS if any(map(str.isdigit, core)) else SYMBOL, 0


@ttl_cache(maxsize=4, ttl=KEPT_SECONDS)
def build_index(engine: Engine, key: str, title: str) -> Index:
    if not engine.has_ids:
        raise InputError(f"{no_ids(title, 'there is nothing to browse')} Choose another tokenizer.")
    if engine.vocab_size is None:
        raise InputError(f"{engine.name} has no fixed vocabulary. Choose another tokenizer.")
    if (size := len(engine.all_ids())) > MAX_BROWSED_ENTRIES:
        raise InputError(
            f"{engine.name} has {size:,} entries, and the limit for browsing is "
            f"{MAX_BROWSED_ENTRIES:,}. Choose another tokenizer."
        )
    specials = {*engine.specials.values(), engine.unknown_id}
    marks_continuations, added = "##" in engine.piece_markers, set(engine.added.values())
    entries = []
    for token in engine.all_ids():
        if (piece := engine.piece(token)) is None:
            continue
        raw = engine.surface(token)
        text = raw.decode(errors="surrogateescape")
        length = len(text)
        if token in specials or _SPARE_SLOT.fullmatch(piece):
            kind, script = SPECIAL, 0
        elif _STRAY_BYTE.search(text) or (len(raw) == 1 and BYTE_PIECE.fullmatch(piece)):
            kind, script, length = FRAGMENT, 0, len(raw)
        else:
            kind, script = _kind_and_script(text)
            starts_word = marks_continuations and piece == text and token not in added
            if starts_word and kind in (WORD, DIGITS):
                text = f" {text}"
        entries.append((token, piece, text, kind, script, length))
    ids, pieces, texts, *figures = map(list, zip(*entries, strict=True))
    return Index(engine, key, title, np.array(ids), pieces, texts, *map(np.array, figures))
