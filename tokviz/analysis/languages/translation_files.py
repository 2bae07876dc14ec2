"""Users' files of translations, each read by its kind, and lined up as one sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from tokviz._limits import MAX_TRANSLATION_BYTES
from tokviz._wording import listing, plural
from tokviz.analysis.languages.naming import label_in_path, recognize
from tokviz.analysis.languages.sheets import (
    Sheet,
    aligned,
    best_reading,
    check_equal_lengths,
    read_sheet,
)
from tokviz.errors import InputError, brief
from tokviz.files import locales, tables
from tokviz.files.bundles import File, is_workbook, short_name, unpacked
from tokviz.files.text import LEGACY_ENCODINGS, decode_text

_LINE_END = re.compile(r"\r\n?|\n")
_PO_CHARSET = re.compile(rb"charset=(?!utf|charset|ascii)([\w-]+)", re.IGNORECASE)
_JSON, _PO, _TABLES = (".json", ".jsonl", ".arb"), (".po", ".pot"), (".csv", ".tsv", ".tab")


class _Gathering:
    """Gathers the files' strings by language and key."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self.sheets: list[tuple[File, Sheet]] = []
        self.sources: list[tuple[File, Sheet]] = []
        """The originals in .po files, which count where no file gives that language itself."""
        self.lines: list[tuple[File, list[str]]] = []
        self.notes: list[str] = []
        self.guessed: dict[str, list[str]] = {}

    def add(self, file: File, *, is_alone: bool) -> None:
        suffix = PurePosixPath(file.name).suffix.lower()
        text = None if is_workbook(file) else self._decode(file, suffix)
        with _naming(file):
            if text is None:
                self._add_workbook(file)
            elif suffix in _JSON:
                self.sheets.append((file, _from_json(locales.parse_json(text), file, is_alone)))
            elif suffix in _PO:
                self._add_catalogue(file, locales.parse_po(text))
            elif suffix in _TABLES or is_alone:
                readings = tables.text_readings(text)
                rows = readings[best_reading(readings)]()
                self.sheets.append((file, read_sheet(rows, label_in_path(file.name))))
            else:
                self.lines.append((file, lines_of(text)))

    def _decode(self, file: File, suffix: str) -> str:
        name, content = short_name(file), file.content
        read = decode_text(content, name, self._encoding, MAX_TRANSLATION_BYTES)
        if read.guessed and suffix in _PO and (declared := _PO_CHARSET.search(content)):
            return decode_text(content, name, declared[1].decode(), MAX_TRANSLATION_BYTES).text
        if read.guessed:
            self.guessed.setdefault(read.encoding, []).append(name)
        return read.text

    def _add_workbook(self, file: File) -> None:
        readings = tables.workbook_readings(file.content)
        if not readings:
            raise InputError("It has no visible sheet.")
        name = list(readings)[best_reading(list(readings.values()))]
        self.sheets.append((file, read_sheet(readings[name](), label_in_path(file.name))))
        if len(readings) > 1:
            self.notes.append(f"Of {len(readings)} sheets, only “{brief(name, 40)}” was read.")

    def _add_catalogue(self, file: File, catalogue: locales.Catalogue) -> None:
        self.sources.append((file, aligned({catalogue.source_language: catalogue.sources})))
        if not file.name.lower().endswith(".pot"):
            label = catalogue.language or _label(file)
            self.sheets.append((file, aligned({label: catalogue.translations})))
        if catalogue.fuzzy:
            count = plural(catalogue.fuzzy, "fuzzy translation")
            self.notes.append(f"{short_name(file)}: {count} left out.")


def read_files(files: Sequence[File], encoding: str | None = None) -> tuple[Sheet, bool]:
    """The sheet, and whether an encoding had to be guessed."""
    files = unpacked(files)
    if not files:
        raise InputError("There is no file of translations there.")
    found = _Gathering(encoding)
    for file in files:
        found.add(file, is_alone=len(files) == 1)
    sheets = found.sheets + _from_lines(found.lines)
    sheet = (
        sheets[0][1] if len(sheets) == 1 and not found.sources else _merged(sheets, found.sources)
    )
    sheet.notes += found.notes + [
        f"{listing(names)}: read as {LEGACY_ENCODINGS.get(guess, guess)}, which is a guess."
        for guess, names in found.guessed.items()
    ]
    return sheet, bool(found.guessed)


@contextmanager
def _naming(file: File) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{short_name(file)}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{short_name(file)} is nested too deeply.") from error


def _label(file: File) -> str:
    return label_in_path(file.name) or PurePosixPath(file.name).stem


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in _LINE_END.split(text.rstrip())] if text.strip() else []


def _from_lines(files: list[tuple[File, list[str]]]) -> list[tuple[File, Sheet]]:
    """A blank line is a missing translation, unless the files only match without blank lines."""
    if len({len(lines) for _, lines in files}) > 1:
        filled = [(file, list(filter(None, lines))) for file, lines in files]
        if len({len(lines) for _, lines in filled}) > 1:
            check_equal_lengths({short_name(file): len(lines) for file, lines in files}, "line")
        files = filled
    return [(file, Sheet({_label(file): lines})) for file, lines in files]


def _from_json(value: Any, file: File, is_alone: bool) -> Sheet:
    label = value.get("@@locale") if isinstance(value, dict) else None
    label = label if isinstance(label, str) else label_in_path(file.name)
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        fields = list({name: None for item in value for name in item})
        table = [fields, *([tables.cell_text(item.get(name)) for name in fields] for item in value)]
        return read_sheet(enumerate(table), label)
    found = list(locales.strings_in(value))
    # One file may hold every language: as its first keys, or as its last.
    for level in (0, -1):
        names = {path[level] for path, _ in found if path}
        languages = [name for name in names if recognize(name)]
        is_wrapper = level == 0 and len(names) == 1 and all(len(path) > 1 for path, _ in found)
        if 2 * len(languages) > len(names) and (
            is_wrapper or (len(names) > 1 and (is_alone or not label))
        ):
            strings: dict[str, dict[str, str]] = {}
            for path, text in found:
                key = ".".join(path[1:] if level == 0 else path[:-1])
                strings.setdefault(path[level], {})[key] = text
            return aligned(strings)
    return aligned({label or _label(file): {".".join(path): text for path, text in found}})


def _merged(sheets: list[tuple[File, Sheet]], sources: list[tuple[File, Sheet]]) -> Sheet:
    if unkeyed := {
        short_name(f): len(c) for f, s in sheets if s.keys is None for c in s.columns.values()
    }:
        check_equal_lengths(unkeyed, "row")
    files_of = Counter(label for _, sheet in sheets for label in sheet.columns)
    # Where a language has several files, a key holds only within its file.
    has_namespaces = max(files_of.values(), default=0) > 1

    def keyed(file: File, sheet: Sheet, label: str) -> Iterator[tuple[str, str]]:
        space = PurePosixPath(file.name).name.replace(_label(file), "") if has_namespaces else ""
        texts = sheet.columns[label]
        keys = sheet.keys or map(str, range(len(texts)))
        return ((f"{space}\0{key}", text) for key, text in zip(keys, texts, strict=True))

    strings: dict[str, dict[str, str]] = {}
    for file, sheet in sheets:
        for label in sheet.columns:
            own = strings.setdefault(label, {})
            for key, text in keyed(file, sheet, label):
                if own.setdefault(key, text) != text:
                    raise InputError(
                        f"{short_name(file)} gives “{brief(key.partition(chr(0))[2], 30)}” a "
                        f"second text in {brief(label, 30)}. Name each file after its language."
                    )
    for file, sheet in sources:
        (label,) = sheet.columns
        same = [each for each in strings if recognize(each) == recognize(label) is not None]
        own = strings.setdefault(label if label in same or not same else same[0], {})
        own |= {key: text for key, text in keyed(file, sheet, label) if not own.get(key)}
    merged = aligned(strings)
    merged.notes = list({note: None for _, sheet in sheets for note in sheet.notes})
    return merged
