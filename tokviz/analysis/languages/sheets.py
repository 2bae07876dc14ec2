"""Finding the translations in a table: its heading, its form, and which columns hold no text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from tokviz._limits import MAX_TRANSLATED_CELLS, MAX_TRANSLATED_ROWS
from tokviz._wording import listing, plural
from tokviz.analysis.languages.naming import folded, recognize
from tokviz.errors import InputError, brief
from tokviz.files.tables import Reading, Row

_ROWS_SEARCHED = 30
_ROWS_SAMPLED = 200
_KEY_HEADING = re.compile(
    r"(.*[ _.-])?(key|identifier|index|idx|row|line|number|num|nr|ref|uuid|msgid|name)"
    r"|(string|message|msg|sentence|segment|text|row|item|resource)[ _.-]?(id|no)\.?|#|n|no\.|"
    r"unnamed: \d+|"
)
# Indonesian and Norwegian, unless their cells say otherwise.
_KEY_OR_LANGUAGE = ("id", "no")
_NOTE_HEADING = re.compile(
    r"(.*[ _-])?(context|comments?|notes?|remarks?|description|status|category|type|tags?|"
    r"screen|section|file|url|domain|topic|length|limit|date|created|updated|author|translator|"
    r"namespace)"
)
_LANGUAGE_HEADING = re.compile(
    r"(target[ _-]?)?(language|lang|locale|culture)([ _-]?(code|name|id))?"
)
_TEXT_HEADING = re.compile(r"(.*[ _-])?(text|translation|sentence|string|value|message|content)")
_SOURCE_HEADING = re.compile(r"(source|original)([ _-]?(text|string))?")
_FIGURE = re.compile(r"[\d\s.,:/%+Ee-]*|true|false", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[\w.:/#-]*(\d|_|\w[./]\w|[a-z][A-Z])[\w.:/#-]*", re.ASCII)
_RULE = re.compile(r"[-=_:\s]*|```")


@dataclass
class Sheet:
    """Columns of equal length, by label. Without keys, rows match other files' by position."""

    columns: dict[str, list[str]]
    keys: list[str] | None = None
    notes: list[str] = field(default_factory=list)


def check_extent(rows: int, columns: int) -> None:
    if rows > MAX_TRANSLATED_ROWS or rows * columns > MAX_TRANSLATED_CELLS:
        raise InputError(
            f"It is over the limit of {MAX_TRANSLATED_ROWS:,} rows or {MAX_TRANSLATED_CELLS:,} "
            "cells. A sample gives much the same premiums."
        )


def best_reading(readings: Sequence[Reading]) -> int:
    """The delimiter or sheet whose heading names the most languages, or else the most regular."""

    def merit(index: int) -> tuple[int, int]:
        rows: list[Row] = []
        with suppress(InputError):
            rows.extend(islice(readings[index](), _ROWS_SEARCHED))
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        named = max((_heading_merit(cells) for _, cells in rows), default=0)
        return named, max(widths.values(), default=0)

    return max(range(len(readings)), key=merit)


def _heading_merit(cells: list[str]) -> int:
    if sum(map(bool, cells)) < 2:
        return 0
    names = [cell.lower() for cell in cells if cell]
    is_long = any(map(_LANGUAGE_HEADING.fullmatch, names)) and any(
        map(_TEXT_HEADING.fullmatch, names)
    )
    return len({each.code for each in map(recognize, cells) if each}) + 100 * is_long


def read_sheet(rows: Iterator[Row], label: str | None = None) -> Sheet:
    """`label` is the language of a table that has one column of text and does not name it."""
    opening = list(islice(rows, _ROWS_SEARCHED))
    if not opening:
        raise InputError("It is empty.")
    at = _heading_row(opening)
    heading = opening[at][1]
    body: list[Row] = []
    # The long form has a row for each text.
    is_long = any(_LANGUAGE_HEADING.fullmatch(name.lower()) for name in heading)
    most_rows = MAX_TRANSLATED_CELLS if is_long else MAX_TRANSLATED_ROWS
    for source in (opening[at + 1 :], rows):
        for number, cells in source:
            if any(cells[len(heading) :]):
                raise InputError(
                    f"Line {number:,} has {len(cells)} cells under a heading of {len(heading)}. "
                    "Put quotation marks around a text that has the delimiter in it."
                )
            if cells != heading and not all(map(_RULE.fullmatch, cells)):
                body.append((number, cells + [""] * (len(heading) - len(cells))))
            if len(body) > most_rows:
                check_extent(len(body), len(heading))
    if not body:
        raise InputError("It has a heading, but no rows under it.")
    cells_of = [[cells[index] for _, cells in body] for index in range(len(heading))]
    roles = [
        _role(name, cells, index)
        for index, (name, cells) in enumerate(zip(heading, cells_of, strict=True))
    ]
    named = [
        name
        for name, role in zip(heading, roles, strict=True)
        if role == "text" and recognize(name)
    ]
    if "language" in roles and len(named) < 2:
        return _long_form(heading, roles, body)
    return _wide_form(heading, roles, cells_of, label)


def _heading_row(opening: list[Row]) -> int:
    """The first row that names two languages, or else the first that is as full as most."""
    filled = [sum(map(bool, cells)) for _, cells in opening]
    merits = [_heading_merit(cells) for _, cells in opening]
    usual = Counter(count for count in filled if count > 1).most_common(1)
    full = (n for n, count in enumerate(filled) if usual and count >= usual[0][0] - 1 and count > 1)
    named = [n for n, merit in enumerate(merits) if merit > 1] or [
        n for n, m in enumerate(merits) if m
    ]
    first_full = next(full, 0)
    # One language's name may be a word in the first row of texts.
    is_sure = named and (merits[named[0]] > 1 or filled[named[0]] > filled[first_full])
    return named[0] if is_sure else min([*named, first_full])


def _role(heading: str, cells: list[str], index: int) -> str:
    name = heading.lower()
    sample = list(islice(filter(None, cells), _ROWS_SAMPLED))
    is_figures = all(map(_FIGURE.fullmatch, sample))
    is_codes = sum(bool(_IDENTIFIER.fullmatch(cell)) for cell in sample) > 0.8 * len(sample)
    if _LANGUAGE_HEADING.fullmatch(name) and sample:
        return "language"
    if name in _KEY_OR_LANGUAGE:
        is_bare = index == 0 and not any(" " in cell for cell in sample)
        return "key" if is_figures or is_codes or is_bare else "text"
    if recognize(heading):
        return "text"
    if not sample:
        return "empty"
    if _NOTE_HEADING.fullmatch(name):
        return "other"
    if _KEY_HEADING.fullmatch(name) or (is_codes and not is_figures):
        return "key"
    return "other" if is_figures else "text"


def _key_column(roles: list[str], heading: list[str]) -> int | None:
    """A named one before a spreadsheet's own row numbers."""
    keys = [index for index, role in enumerate(roles) if role == "key"]
    named = [index for index in keys if re.search("key|id", heading[index], re.IGNORECASE)]
    return next(iter(named or keys), None)


def _wide_form(
    heading: list[str], roles: list[str], cells_of: list[list[str]], label: str | None
) -> Sheet:
    texts = [index for index, role in enumerate(roles) if role == "text"]
    columns: dict[str, list[str]] = {}
    for index in texts:
        name = (
            label if label and len(texts) == 1 and not recognize(heading[index]) else heading[index]
        )
        if name in columns:
            raise InputError(f"Two columns are headed “{brief(name, 40)}”. Rename or remove one.")
        columns[name] = cells_of[index]
    key = _key_column(roles, heading)
    skipped = [
        f"“{brief(name, 30)}”" if name else f"column {index + 1}"
        for index, (name, role) in enumerate(zip(heading, roles, strict=True))
        if role in ("key", "other", "language")
    ]
    notes = [f"Not counted, as ids or notes: {listing(skipped, 6)}."] * bool(skipped)
    return Sheet(columns, None if key is None else cells_of[key], notes)


def _long_form(heading: list[str], roles: list[str], body: list[Row]) -> Sheet:
    language, key = roles.index("language"), _key_column(roles, heading)
    names = [name.lower() for name in heading]
    texts = [index for index, role in enumerate(roles) if role == "text"]
    # Translation tools repeat the original on each row.
    source = next(
        (n for n in texts if _SOURCE_HEADING.fullmatch(names[n]) or recognize(names[n])), None
    )
    texts = [index for index in texts if index != source]
    named = [index for index in texts if _TEXT_HEADING.fullmatch(names[index])] or texts
    if len(named) != 1:
        raise InputError(
            f"Beside “{brief(heading[language], 30)}” there must be one column of text. "
            "Head it “text”, and the column that pairs the rows “key”."
        )
    others = [n for n, role in enumerate(roles) if role in ("text", "other") and n != named[0]]
    others = [index for index in others if not _NOTE_HEADING.fullmatch(names[index])]
    if key is None and (source is not None or len(others) == 1):
        key = others[0] if source is None else source
    labels: dict[str, str] = {}
    strings: dict[str, dict[str, str]] = {} if source is None else {heading[source]: {}}
    for number, cells in body:
        text = cells[named[0]]
        if not cells[language]:
            if text:
                raise InputError(f"Line {number:,} has a text but no language.")
            continue
        label = labels.setdefault(folded(cells[language]), cells[language])
        own = strings.setdefault(label, {})
        name = str(len(own)) if key is None else cells[key]
        if own.setdefault(name, text) != text:
            raise InputError(
                f"Line {number:,} gives “{brief(name, 30)}” a second text in {brief(label, 30)}."
            )
        if source is not None:
            strings[heading[source]][name] = cells[source]
    if key is None:
        check_equal_lengths({label: len(own) for label, own in strings.items()}, "row")
    return aligned(_under_one_label(strings))


def _under_one_label(strings: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """`en` on some rows and `English` on others are one language, unless both have the same key."""
    merged: dict[str, dict[str, str]] = {}
    for label, own in strings.items():
        kin = (each for each in merged if recognize(label) and recognize(each) == recognize(label))
        home = next((each for each in kin if merged[each].keys().isdisjoint(own)), label)
        merged.setdefault(home, {}).update(own)
    return merged


def check_equal_lengths(lengths: dict[str, int], unit: str) -> None:
    (first, expected), *rest = lengths.items()
    for name, length in rest:
        if length != expected:
            raise InputError(
                f"{brief(first, 60)} has {plural(expected, unit)} and {brief(name, 60)} has "
                f"{length:,}. With no keys to pair them by, they must be equally long."
            )


def aligned(strings: dict[str, dict[str, str]]) -> Sheet:
    keys = list({key: None for own in strings.values() for key in own})
    check_extent(len(keys), len(strings))
    return Sheet(
        {label: [own.get(key, "") for key in keys] for label, own in strings.items()}, keys
    )
