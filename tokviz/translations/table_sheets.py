"""Takes a table's rows, finds its heading and the role of each column, and returns a sheet.

A table in wide form has a column for each language. One in long form has a row for each text.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, islice
from typing import Literal

from tokviz._limits import MAX_TRANSLATED_CELLS, MAX_TRANSLATED_ROWS
from tokviz._wording import listing, plural
from tokviz.errors import InputError, brief
from tokviz.translations.naming import folded, recognize
from tokviz.translations.registry import ENGLISH, known
from tokviz.translations.sheets import (
    IDENTIFIER,
    Sheet,
    Strings,
    aligned,
    check_equal_lengths,
    check_extent,
)
from tokviz.translations.tables import Reading, Row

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
_CELLS_SAMPLED = 200
_LONG_FORM = 1_000
_ROWS_SEARCHED = 30
_RULE = re.compile(r"[-=_:\s]*|```")
_SCOPES = ("namespace", "context", "file", "screen", "section")


def _languages(cells: Sequence[str]) -> set[str]:
    return {each.code for each in map(recognize, cells) if each and each.code in known()}


def has_heading_word(cells: Sequence[str]) -> bool:
    names = [folded(cell) for cell in cells if cell and len(cell) < 30 and cell[-1] != ":"]
    # Longer cells are left out, since a sentence may also end in "message" or "name".
    names = [name for name in names if len(name.split()) < 3]
    is_named = any(kind.fullmatch(name) for kind in (_KEY, TEXT, SOURCE) for name in names)
    return is_named or "id" in names or bool(_languages(cells))


def heading_score(cells: Sequence[str]) -> int:
    """A row scores 1 for each language that it names, and far more as a long form's heading."""
    names = [folded(cell) for cell in cells if cell]
    if len(names) < 2 or any(cell.endswith(":") for cell in cells):
        return 0
    is_long = any(map(_LANGUAGE.fullmatch, names)) and any(map(TEXT.fullmatch, names))
    return len(_languages(cells)) + (_LONG_FORM if is_long else 0)


def heading_row(rows: Sequence[Sequence[str]]) -> int:
    """Picks the first row that names two languages, or else the first that is as full as most."""
    filled = [sum(map(bool, cells)) for cells in rows]
    first = _first_full_row(rows, filled)
    named = next((at for at, cells in enumerate(rows) if heading_score(cells) > 1), None)
    if named is None:
        return first
    # Under a heading such as Source, Target, the short words of a row may be languages' codes.
    is_sure = heading_score(rows[named]) >= _LONG_FORM or ENGLISH in _languages(rows[named])
    if not is_sure and has_heading_word(rows[first]) and filled[first] >= filled[named]:
        named = min(first, named)
    # A title may list the languages, and a heading may have names in one row and codes in the next.
    while named + 1 < len(rows) and len(_languages(rows[named]) & _languages(rows[named + 1])) > 1:
        named += 1
    return named


def _first_full_row(rows: Sequence[Sequence[str]], filled: list[int]) -> int:
    usual = max(Counter(count for count in filled if count > 1).most_common(1), default=(1, 0))[0]
    # A heading may be one cell short, since a column of row numbers often has none.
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
    if name in ("id", "no"):  # These may also be the codes of Indonesian and Norwegian.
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


def ranked_readings(readings: Sequence[Reading]) -> list[int]:
    """Ranks delimiters or sheets by the languages that their heading names, then by regularity."""

    def score(index: int) -> tuple[int, int]:
        rows: list[Row] = []
        with suppress(InputError):
            rows.extend(islice(readings[index](), _ROWS_SEARCHED))
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        named = max((heading_score(cells) for _, cells in rows), default=0)
        return named, max(widths.values(), default=0)

    return sorted(range(len(readings)), key=score, reverse=True)


def read_sheet(rows: Iterator[Row], label: str | None = None) -> Sheet:
    """`label` is the language in the file's name, which is used if the table names none."""
    opening = list(islice(rows, _ROWS_SEARCHED))
    if not opening:
        raise InputError("It is empty.")
    at = heading_row([cells for _, cells in opening])
    heading = opening[at][1]
    if label and len(heading) < 3 and not has_heading_word(heading):
        at, heading = -1, ["key", "text"][-len(heading) :]
    numbers, columns = _body(chain(opening[at + 1 :], rows), heading)
    roles = [role_of(name, columns[n], n) for n, name in enumerate(heading)]
    if "language" in roles and may_be_long(heading):
        sheet = _long_form(heading, roles, columns, numbers)
    else:
        sheet = _wide_form(heading, roles, columns, label)
    if at > 0:
        sheet.notes.append(f"Skipped above the heading: {plural(at, 'row')}.")
    return sheet


def _body(rows: Iterator[Row], heading: list[str]) -> tuple[list[int], list[list[str]]]:
    """Returns the line number of each row under the heading, and the cells by column."""
    most = MAX_TRANSLATED_CELLS if may_be_long(heading) else MAX_TRANSLATED_ROWS
    numbers, body = [], []
    for number, cells in rows:
        if any(cells[len(heading) :]):
            raise InputError(
                f"Line {number:,} has {len(cells)} cells under a heading of {len(heading)}. "
                "Put quotation marks around a text that has the delimiter in it."
            )
        if cells != heading and not all(map(_RULE.fullmatch, cells)):
            numbers.append(number)
            body.append(cells + [""] * (len(heading) - len(cells)))
        if len(body) > most:
            check_extent(len(body), len(heading))
    if not body:
        raise InputError("It has a heading, but no rows under it.")
    return numbers, [[cells[index] for cells in body] for index in range(len(heading))]


def _wide_form(
    heading: list[str], roles: list[Role], cells: list[list[str]], label: str | None
) -> Sheet:
    names = [*map(folded, heading)]
    if "id" in names:
        at = names.index("id")
        roles[at] = _role_of_id(names, roles, cells[at], is_alone=not label)
    texts = [index for index, role in enumerate(roles) if role == "text"]
    targets = [n for n in texts if not recognize(heading[n]) and not SOURCE.fullmatch(names[n])]
    columns: dict[str, list[str]] = {}
    for index in texts:
        is_the_files = targets == [index] and (len(texts) == 1 or TEXT.fullmatch(names[index]))
        name = label if label and is_the_files else heading[index]
        if name in columns:
            raise InputError(f"Two columns are headed “{brief(name, 40)}”. Rename or remove one.")
        columns[name] = cells[index]
    # A named key is preferred to row numbers, and the source text is the last resort.
    keys = [index for index, role in enumerate(roles) if role == "key"]
    keys.sort(key=lambda index: not re.search("key|id|term", names[index]))
    keys += [index for index in texts if SOURCE.fullmatch(names[index])]
    key = next((cells[n] for n in keys if len(set(cells[n]) - {""}) == len(cells[n])), None)
    skipped = [
        f"“{brief(name, 30)}”" if name else f"column {index + 1}"
        for index, name in enumerate(heading)
        if roles[index] not in ("text", "empty")
    ]
    notes = [f"Not counted, as ids or notes: {listing(skipped, 6)}."] if skipped else []
    return Sheet(columns, key, notes)


def _role_of_id(names: list[str], roles: list[Role], cells: list[str], *, is_alone: bool) -> Role:
    """Decides from the other columns whether one headed "id" holds keys or Indonesian."""
    if sum(name.isalpha() and len(name) > 3 and bool(recognize(name)) for name in names) > 1:
        return "key"  # The languages go by name here, and not by code.
    lacks_a_language = is_alone and roles.count("text") == 1
    is_words = any(cell[:1].isupper() for cell in cells)
    return "text" if lacks_a_language and is_words else roles[names.index("id")]


def _long_form(
    heading: list[str], roles: list[Role], cells: list[list[str]], numbers: list[int]
) -> Sheet:
    names = [*map(folded, heading)]
    spoken = [index for index, role in enumerate(roles) if role == "language"]
    language = max(spoken, key=lambda index: len(set(cells[index])))
    texts = [index for index, role in enumerate(roles) if role == "text"]
    # Translation tools repeat the original on each row.
    source = next((n for n in texts if SOURCE.fullmatch(names[n]) or recognize(names[n])), None)
    rest = [index for index in texts if index != source]
    named = [index for index in rest if TEXT.fullmatch(names[index])] or rest
    if len(named) != 1:
        raise InputError(
            f"Beside “{brief(heading[language], 30)}” there must be one column of text. "
            "Head it “text”, and the column that pairs the rows “key”."
        )
    parts = [n for n, role in enumerate(roles) if role == "key" or names[n] in _SCOPES]
    if "key" not in roles:
        parts += [index for index in texts if index != named[0]][:1]
    keys = _keys([cells[index] for index in parts], len(set(cells[language])) > 1)

    labels: dict[str, str] = {}
    strings: Strings = {} if source is None else {heading[source]: {}}
    for row, (typed, text) in enumerate(zip(cells[language], cells[named[0]], strict=True)):
        if not typed:
            if text:
                raise InputError(f"Line {numbers[row]:,} has a text but no language.")
            continue
        label = labels.setdefault(folded(typed), typed)
        own = strings.setdefault(label, {})
        key = keys[row] if keys else str(len(own))
        if own.setdefault(key, text) != text:
            raise InputError(
                f"Line {numbers[row]:,} gives “{brief(key, 30)}” a second text "
                f"in {brief(label, 30)}."
            )
        if source is not None:
            strings[heading[source]][key] = cells[source][row]
    if not keys:
        check_equal_lengths({label: len(own) for label, own in strings.items()}, "row")
    return aligned(_under_one_label(strings))


def _or_above(above: str, cell: str) -> str:
    return cell or above


def _keys(columns: list[list[str]], has_languages: bool) -> list[str]:
    """Fills keys down through merged cells, and ignores row numbers, which pair nothing."""
    filled = [list(accumulate(column, _or_above)) for column in columns]
    shared = [each for each in filled if not has_languages or len(set(each)) < len(each)]
    return [" ".join(parts) for parts in zip(*shared, strict=True)]


def _under_one_label(strings: Strings) -> Strings:
    """`en` on some rows and `English` on others are one language, unless both have the same key."""
    merged: Strings = {}
    for label, own in strings.items():
        alike = (
            each for each in merged if recognize(label) and recognize(each) == recognize(label)
        )
        target = next((each for each in alike if merged[each].keys().isdisjoint(own)), label)
        merged.setdefault(target, {}).update(own)
    return merged
