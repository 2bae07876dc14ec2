"""Which row of a table is its heading, and what each column holds."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from tokviz.files.translations.naming import folded, recognize
from tokviz.files.translations.registry import ENGLISH, known

Role = Literal["text", "key", "language", "other", "empty"]

_KEY = re.compile(
    r"(.*[ _.-])?(key|identifier|index|idx|row|line|number|num|nr|ref|uuid|msgid|name|term)"
    r"|(string|message|msg|sentence|segment|text|row|item|resource|pair)[ _.-]?(id|no)"
    r"|#|n|unnamed: \d+|"
)
_NOTE = re.compile(
    r"(.*[\W_])?(context|comments?|notes?|remarks?|description|status|category|type|tags?|screen"
    r"|section|file|url|domain|topic|length|limit|date|created|updated|author|translator|reviewer"
    r"|namespace|location|fuzzy|reference|chars|characters|count|plural)\W*"
)
_LANGUAGE = re.compile(r"(target[ _-]?)?(language|lang|locale|culture)([ _-]?(code|name|id))?")
TEXT = re.compile(
    r"(.*[ _-])?(text|translation|sentence|string|value|message|content|target|definition)"
)
SOURCE = re.compile(r"(source|original|src)([ _-]?(text|string))?")
_FIGURE = re.compile(r"[\d\s.,:/%+Ee-]*|true|false", re.IGNORECASE | re.ASCII)
IDENTIFIER = re.compile(r"[\w.:/#-]*(\d|_|\w[./]\w|[a-z][A-Z][a-z])[\w.:/#-]*", re.ASCII)
_CELLS_SAMPLED = 200
_LONG_FORM = 1_000


def _languages(cells: Sequence[str]) -> set[str]:
    return {each.code for each in map(recognize, cells) if each and each.code in known()}


def has_heading_word(cells: Sequence[str]) -> bool:
    names = [folded(cell) for cell in cells if cell and len(cell) < 30 and cell[-1] != ":"]
    # A sentence may end in "message" or "name" too.
    names = [name for name in names if len(name.split()) < 3]
    is_named = any(kind.fullmatch(name) for kind in (_KEY, TEXT, SOURCE) for name in names)
    return is_named or "id" in names or bool(_languages(cells))


def merit(cells: Sequence[str]) -> int:
    """How surely a row is a heading: the languages that it names, or more for the long form's."""
    names = [folded(cell) for cell in cells if cell]
    if len(names) < 2 or any(cell.endswith(":") for cell in cells):
        return 0
    is_long = any(map(_LANGUAGE.fullmatch, names)) and any(map(TEXT.fullmatch, names))
    return len(_languages(cells)) + _LONG_FORM * is_long


def heading_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row that names two languages, or else the first that is as full as most."""
    filled = [sum(map(bool, cells)) for cells in rows]
    first = _first_full_row(rows, filled)
    named = next((at for at, cells in enumerate(rows) if merit(cells) > 1), None)
    if named is None:
        return first
    # Under a heading such as Source, Target, the short words of a row may be languages' codes.
    is_sure = merit(rows[named]) >= _LONG_FORM or ENGLISH in _languages(rows[named])
    if not is_sure and has_heading_word(rows[first]) and filled[first] >= filled[named]:
        named = min(first, named)
    # A title may list the languages, and a heading may have names in one row and codes in the next.
    while named + 1 < len(rows) and len(_languages(rows[named]) & _languages(rows[named + 1])) > 1:
        named += 1
    return named


def _first_full_row(rows: Sequence[Sequence[str]], filled: list[int]) -> int:
    usual = max(Counter(count for count in filled if count > 1).most_common(1), default=(1, 0))[0]
    # One short, since a column of row numbers often has no heading.
    full = [at for at, count in enumerate(filled) if count >= max(usual - 1, min(usual, 2))]
    full = [at for at in full if not any(cell.endswith(":") for cell in rows[at])] or full
    fuller = (at for at in full[:4] if filled[at] > filled[full[0]] and has_heading_word(rows[at]))
    return full[0] if has_heading_word(rows[full[0]]) else next(fuller, full[0])


def role_of(heading: str, cells: Sequence[str], index: int) -> Role:
    name = folded(heading)
    sample = list(islice(filter(None, cells), _CELLS_SAMPLED))
    if not sample:
        return "text" if recognize(heading) and name not in ("id", "no") else "empty"
    if _LANGUAGE.fullmatch(name) or (not recognize(heading) and _names_languages(sample)):
        return "language"
    if _NOTE.fullmatch(name):
        return "other"
    if _KEY.fullmatch(name):
        return "key"
    if all(map(_FIGURE.fullmatch, sample)):
        return "key" if name in ("id", "no") else "other"
    is_codes = sum(bool(IDENTIFIER.fullmatch(cell)) for cell in sample) > 0.8 * len(sample)
    if name in ("id", "no"):  # Or Indonesian and Norwegian.
        is_lower = index == 0 or not any(cell[0].isupper() for cell in sample)
        is_bare = name == "id" and is_lower and not any(" " in cell for cell in sample)
        return "key" if is_codes or is_bare else "text"
    is_named = recognize(heading) or TEXT.fullmatch(name) or SOURCE.fullmatch(name)
    return "key" if is_codes and not is_named and len(sample) > 1 else "text"


def _names_languages(sample: list[str]) -> bool:
    distinct = set(sample)
    return 2 * len(distinct) <= len(sample) and len(_languages(list(distinct))) == len(distinct)


def may_be_long(heading: Sequence[str]) -> bool:
    return len(_languages(heading)) < 2
