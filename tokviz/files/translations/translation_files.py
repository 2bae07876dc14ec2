"""Users' files of translations, each read by its kind."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

from tokviz._limits import MAX_TRANSLATION_BYTES
from tokviz._wording import listing, plural
from tokviz.errors import InputError, brief
from tokviz.files.bundles import File, clutter_notes, is_workbook, unpacked
from tokviz.files.text import ENCODING_TITLES, decode_text
from tokviz.files.translations import locales, tables
from tokviz.files.translations.file_labels import Label, labels_for
from tokviz.files.translations.json_sheets import json_sheet
from tokviz.files.translations.merging import Part, lines_of, merged
from tokviz.files.translations.naming import recognize
from tokviz.files.translations.sheets import Sheet, aligned
from tokviz.files.translations.table_sheets import by_merit, read_sheet

_PO_CHARSET = re.compile(rb"charset=(?!utf|charset|ascii)([\w-]+)", re.IGNORECASE)
_JSON, _PO, _TABLES = (".json", ".jsonl", ".arb"), (".po", ".pot"), (".csv", ".tsv", ".tab")
# Read as lines, their keys and markup would be counted as text.
_UNREAD = re.compile(
    r"\.(ya?ml|properties|strings|stringsdict|xcstrings|xml|xlf|xliff|tmx|resx|ftl|toml|ini|html?"
    r"|php|[cm]?js|ts|py|mo|pdf|png|jpe?g|gif|svg|ico|webp|heic|bmp|tiff?|mp[34]|mov|wav"
    r"|docx?|pptx?|zip|gz|woff2?|[ot]tf)"
)
_FORMATS = "tokviz reads CSV, TSV, XLSX, JSON, .po and plain text"


def read_files(files: Sequence[File], encoding: str | None = None) -> tuple[Sheet, bool]:
    """The sheet, and whether an encoding had to be guessed."""
    files, clutter = unpacked(files)
    unread = [
        f
        for f in files
        if _UNREAD.fullmatch(_suffix(f)) or (len(files) > 1 and not f.content.strip())
    ]
    skipped = listing([_shown(file, files) for file in unread])
    files = [file for file in files if file not in unread]
    if not files:
        raise InputError(f"{skipped or 'The folder'} has nothing that can be read: {_FORMATS}.")
    found = _Gathering(encoding, is_alone=len(files) == 1)
    for file, label in zip(files, labels_for([file.name for file in files]), strict=True):
        found.add(file, _shown(file, files), label)
    is_whole = len(found.parts) == 1 and not found.originals
    sheet = found.parts[0].sheet if is_whole else merged(found.parts, found.originals)
    sheet.notes += found.notes + [f"Skipped, as empty or of another kind: {skipped}."] * bool(
        unread
    )
    sheet.notes += clutter_notes(clutter)
    sheet.notes += [
        f"{listing(names)}: read as {ENCODING_TITLES.get(guess, guess)}, which is a guess."
        for guess, names in found.guessed.items()
    ]
    return sheet, bool(found.guessed)


def _suffix(file: File) -> str:
    return PurePosixPath(file.name).suffix.lower()


def _shown(file: File, among: Sequence[File]) -> str:
    """With its folder, where the name alone would not say which it is."""
    name = PurePosixPath(file.name).name
    return brief(file.name if sum(f.name.endswith(f"/{name}") for f in among) > 1 else name, 60)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply.") from error


class _Gathering:
    def __init__(self, encoding: str | None, *, is_alone: bool) -> None:
        self._encoding = encoding
        self._is_alone = is_alone
        self.parts: list[Part] = []
        self.originals: list[Part] = []
        self.notes: list[str] = []
        self.guessed: dict[str, list[str]] = {}

    def add(self, file: File, name: str, label: Label) -> None:
        suffix, language = _suffix(file), None if self._is_alone else label.language
        text = None if is_workbook(file) else self._decode(file, name)
        with _naming(name):
            if text is None:
                self._add_workbook(file, name, label)
            elif suffix in _JSON:
                value = locales.parse_json(text)
                self._add(name, label, json_sheet(value, label.language, is_alone=self._is_alone))
            elif suffix in _PO:
                self._add_catalogue(
                    locales.parse_po(text), name, label, is_template=suffix == ".pot"
                )
            elif suffix in _TABLES or self._is_alone:
                readings = tables.text_readings(text)
                self._add(name, label, read_sheet(readings[by_merit(readings)[0]](), language))
            else:
                sheet = Sheet({label.language: lines_of(text)})
                self.parts.append(Part(name, label.rest, sheet, is_lines=True))

    def _add(self, name: str, label: Label, sheet: Sheet) -> None:
        # A table of several languages and no keys pairs its own rows, and no other file's.
        is_batch = sheet.keys is None and len(sheet.columns) > 1
        self.parts.append(Part(name, name if is_batch else label.rest, sheet))

    def _decode(self, file: File, name: str) -> str:
        read = decode_text(file.content, name, self._encoding, MAX_TRANSLATION_BYTES)
        if read.guessed and _suffix(file) in _PO and (declared := _PO_CHARSET.search(file.content)):
            read = decode_text(file.content, name, declared[1].decode(), MAX_TRANSLATION_BYTES)
        if read.guessed:
            self.guessed.setdefault(read.encoding, []).append(name)
        return read.text

    def _add_workbook(self, file: File, name: str, label: Label) -> None:
        readings = tables.workbook_readings(file.content)
        if not readings:
            raise InputError("It has no visible sheet.")
        titles = [title for title in readings if recognize(title)]
        if len(titles) > 1:
            for title in titles:
                self._add(f"{name}, {title}", label, read_sheet(readings[title](), title))
            return
        language = None if self._is_alone else label.language
        titles = [list(readings)[index] for index in by_merit(list(readings.values()))]
        sheets = {titles[0]: read_sheet(readings[titles[0]](), language)}
        for title in titles[1:]:  # A summary may name the languages and hold no text.
            if not any(sheet.columns for sheet in sheets.values()):
                with suppress(InputError):
                    sheets = {title: read_sheet(readings[title](), language)}
        ((title, sheet),) = sheets.items()
        self._add(name, label, sheet)
        if len(readings) > 1:
            self.notes.append(f"Of {len(readings)} sheets, only “{brief(title, 40)}” was read.")

    def _add_catalogue(
        self, catalogue: locales.Catalogue, name: str, label: Label, *, is_template: bool
    ) -> None:
        msgids = aligned({catalogue.source_language: catalogue.sources})
        self.originals.append(Part(name, label.rest, msgids))
        if is_template:
            return
        language, declared = label.language, catalogue.language
        named = recognize(language)
        # Alone, a file has only its folder's name to go by, which may be anything.
        if declared and (not named or (self._is_alone and not name.startswith(language))):
            language = declared
        elif declared and named and recognize(declared) != named:
            self.notes.append(
                f"{name} says it is “{brief(declared, 20)}”, but is read as {named.name}."
            )
        self._add(name, label, aligned({language: catalogue.translations}))
        if catalogue.fuzzy:
            self.notes.append(f"{name}: {plural(catalogue.fuzzy, 'fuzzy translation')} left out.")
