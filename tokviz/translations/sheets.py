"""Takes the translations that were read from several files, and lines them up as one sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tokviz._limits import MAX_TRANSLATED_CELLS, MAX_TRANSLATED_ROWS
from tokviz._wording import plural
from tokviz.errors import InputError, brief
from tokviz.translations.naming import is_regional, recognize

Strings = dict[str, dict[str, str]]
"""The texts are keyed by their language's label, and then by their own key."""
IDENTIFIER = re.compile(r"[\w.:/#-]*(\d|_|\w[./]\w|[a-z][A-Z][a-z])[\w.:/#-]*", re.ASCII)
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass
class Sheet:
    """Each label has a column, all equally long. Without keys, rows pair by their position."""

    columns: dict[str, list[str]]
    keys: list[str] | None = None
    notes: list[str] = field(default_factory=list)


def aligned(strings: Strings) -> Sheet:
    keys = list({key: None for own in strings.values() for key in own})
    check_extent(len(keys), len(strings))
    columns = {label: [own.get(key, "") for key in keys] for label, own in strings.items()}
    return Sheet(columns, keys)


def check_extent(rows: int, columns: int) -> None:
    if rows > MAX_TRANSLATED_ROWS or rows * columns > MAX_TRANSLATED_CELLS:
        raise InputError(
            f"It is over the limit of {MAX_TRANSLATED_ROWS:,} rows or {MAX_TRANSLATED_CELLS:,} "
            "cells. A sample gives much the same premiums."
        )


def check_equal_lengths(lengths: dict[str, int], unit: str) -> None:
    (first, expected), *rest = lengths.items()
    for name, length in rest:
        if length != expected:
            raise InputError(
                f"{brief(first, 60)} has {plural(expected, unit)} and {brief(name, 60)} has "
                f"{length:,}. With no keys to pair them by, they must be equally long."
            )


class Part(NamedTuple):
    name: str
    namespace: str
    """Where a language has several files, keys pair only among files of the same namespace."""
    sheet: Sheet
    is_lines: bool = False


def lines_of(text: str) -> list[str]:
    lines = [line.strip() for line in _LINE_END.split(text)]
    return lines if lines[-1] else lines[:-1]


def merged(parts: Sequence[Part], originals: Sequence[Part]) -> Sheet:
    """`originals` are the msgids of .po files, which count where no file gives that text itself."""
    labels = _one_label_each(
        [label for part in (*parts, *originals) for label in part.sheet.columns]
    )
    files_of = Counter(labels[label] for part in parts for label in part.sheet.columns)
    if max(files_of.values(), default=0) < 2:
        parts = [part._replace(namespace="") for part in parts]
        originals = [part._replace(namespace="") for part in originals]
    notes = {note: None for part in parts for note in part.sheet.notes}
    for namespace in {part.namespace for part in parts}:
        unkeyed = [p for p in parts if p.sheet.keys is None and p.namespace == namespace]
        notes |= dict.fromkeys(_even_out(unkeyed))

    def entries(part: Part) -> Iterator[tuple[str, str, str]]:
        for label, texts in part.sheet.columns.items():
            keys = part.sheet.keys or map(str, range(len(texts)))
            for key, text in zip(keys, texts, strict=True):
                yield labels[label], f"{part.namespace}\0{key}", text

    strings: Strings = {}
    for part in parts:
        for label, key, text in entries(part):
            own = strings.setdefault(label, {})
            own[key] = own.get(key) or text
            if text and own[key] != text:
                shown = brief(key.partition("\0")[2], 30)
                raise InputError(
                    f"{part.name} gives “{shown}” a second text in {brief(label, 30)}. "
                    "Is each file named after its language?"
                )
    msgids: Strings = {}
    for part in originals:
        for label, key, text in entries(part):
            msgids.setdefault(label, {})[key] = text
    notes |= dict.fromkeys(_fill_in(strings, msgids))
    sheet = aligned(strings)
    sheet.notes = list(notes)
    return sheet


def _one_label_each(labels: list[str]) -> dict[str, str]:
    """Gives `en` and `English` one label, but keeps a regional `en-GB` apart."""
    first: dict[object, str] = {}
    return {
        label: first.setdefault(label if is_regional(label) else recognize(label) or label, label)
        for label in labels
    }


def _even_out(parts: list[Part]) -> list[str]:
    """A blank line is a missing translation, unless the files only match without blank lines."""
    columns = {part.name: column for part in parts for column in part.sheet.columns.values()}
    if len({*map(len, columns.values())}) < 2:
        return []
    if all(part.is_lines for part in parts):
        for column in columns.values():
            while column and not column[-1]:
                column.pop()
        if len({*map(len, columns.values())}) == 1:
            return []
        if len({sum(map(bool, column)) for column in columns.values()}) == 1:
            for column in columns.values():
                column[:] = filter(None, column)
            return [
                "The files are equally long only without their blank lines, so those are skipped."
            ]
    unit = "line" if parts[0].is_lines else "row"
    check_equal_lengths({name: len(column) for name, column in columns.items()}, unit)
    return []


def _fill_in(strings: Strings, msgids: Strings) -> Iterator[str]:
    for label, texts in msgids.items():
        alike = [each for each in strings if recognize(each) == recognize(label) is not None]
        own = strings.get(label) or next((strings[each] for each in alike if len(alike) == 1), {})
        are_keys = 2 * sum(bool(IDENTIFIER.fullmatch(text)) for text in texts.values()) > len(texts)
        # A catalogue that rewrites most of the msgids shows that they are not in its language.
        own = {key: text for key, text in own.items() if text}
        rewritten = sum(text != texts.get(key) for key, text in own.items())
        if are_keys or (own and 2 * rewritten > len(own) and 3 * len(own) > len(texts)):
            yield "The .po files’ msgids are keys or another language, so they are not counted."
            continue
        language = recognize(label)
        yield f"The .po files’ msgids are counted as {language.name if language else label}."
        target = label if label in strings or len(alike) != 1 else alike[0]
        strings[target] = texts | own
