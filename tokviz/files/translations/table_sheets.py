"""The translations in a table, with a column for each language or a row for each text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, islice

from tokviz._limits import MAX_TRANSLATED_CELLS, MAX_TRANSLATED_ROWS
from tokviz._wording import listing, plural
from tokviz.errors import InputError, brief
from tokviz.files.translations import headings
from tokviz.files.translations.headings import SOURCE, TEXT, Role
from tokviz.files.translations.naming import folded, recognize
from tokviz.files.translations.sheets import (
    Sheet,
    Strings,
    aligned,
    check_equal_lengths,
    check_extent,
)
from tokviz.files.translations.tables import Reading, Row

_ROWS_SEARCHED = 30
_RULE = re.compile(r"[-=_:\s]*|```")
_SCOPES = ("namespace", "context", "file", "screen", "section")


def by_merit(readings: Sequence[Reading]) -> list[int]:
    """First the delimiter or sheet whose heading names most languages, then the most regular."""

    def merit(index: int) -> tuple[int, int]:
        rows: list[Row] = []
        with suppress(InputError):
            rows.extend(islice(readings[index](), _ROWS_SEARCHED))
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        named = max((headings.merit(cells) for _, cells in rows), default=0)
        return named, max(widths.values(), default=0)

    return sorted(range(len(readings)), key=merit, reverse=True)


def read_sheet(rows: Iterator[Row], label: str | None = None) -> Sheet:
    """`label` is the language of a file that is one of several, for a table that names none."""
    opening = list(islice(rows, _ROWS_SEARCHED))
    if not opening:
        raise InputError("It is empty.")
    at = headings.heading_row([cells for _, cells in opening])
    heading = opening[at][1]
    if label and len(heading) < 3 and not headings.has_heading_word(heading):
        at, heading = -1, ["key", "text"][-len(heading) :]
    numbers, columns = _body(chain(opening[at + 1 :], rows), heading)
    roles = [headings.role_of(name, columns[n], n) for n, name in enumerate(heading)]
    if "language" in roles and headings.may_be_long(heading):
        sheet = _long_form(heading, roles, columns, numbers)
    else:
        sheet = _wide_form(heading, roles, columns, label)
    sheet.notes += [f"Skipped above the heading: {plural(at, 'row')}."] * (at > 0)
    return sheet


def _body(rows: Iterator[Row], heading: list[str]) -> tuple[list[int], list[list[str]]]:
    """The rows' numbers, and the columns."""
    most = MAX_TRANSLATED_CELLS if headings.may_be_long(heading) else MAX_TRANSLATED_ROWS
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
    # A named key goes before a spreadsheet's row numbers, and the original before none at all.
    keys = [index for index, role in enumerate(roles) if role == "key"]
    keys.sort(key=lambda index: not re.search("key|id|term", names[index]))
    keys += [index for index in texts if SOURCE.fullmatch(names[index])]
    key = next((cells[n] for n in keys if len(set(cells[n]) - {""}) == len(cells[n])), None)
    skipped = [
        f"“{brief(name, 30)}”" if name else f"column {index + 1}"
        for index, name in enumerate(heading)
        if roles[index] not in ("text", "empty")
    ]
    notes = [f"Not counted, as ids or notes: {listing(skipped, 6)}."] * bool(skipped)
    return Sheet(columns, key, notes)


def _role_of_id(names: list[str], roles: list[Role], cells: list[str], *, is_alone: bool) -> Role:
    """The other columns may settle whether it is Indonesian."""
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
    """A merged cell has its value in its first row alone. Row numbers pair nothing."""
    filled = [list(accumulate(column, _or_above)) for column in columns]
    shared = [each for each in filled if not has_languages or len(set(each)) < len(each)]
    return [" ".join(parts) for parts in zip(*shared, strict=True)]


def _under_one_label(strings: Strings) -> Strings:
    """`en` on some rows and `English` on others are one language, unless both have the same key."""
    merged: Strings = {}
    for label, own in strings.items():
        kin = (each for each in merged if recognize(label) and recognize(each) == recognize(label))
        home = next((each for each in kin if merged[each].keys().isdisjoint(own)), label)
        merged.setdefault(home, {}).update(own)
    return merged
