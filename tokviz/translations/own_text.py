"""Takes users' own translations, typed or in files of any kind, and returns a parallel text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from tokviz._limits import MAX_LANGUAGES, MAX_SENTENCE_BYTES, MAX_TRANSLATION_BYTES, check_size
from tokviz._wording import listing, plural
from tokviz.errors import InputError, brief
from tokviz.files.bundles import File, clutter_notes, is_workbook, unpacked
from tokviz.files.text import ENCODING_TITLES, decode_text
from tokviz.tokenizers.spans import Mask
from tokviz.tokenizers.split import to_utf8
from tokviz.tokenizers.summary import has_spaced_words
from tokviz.translations.locales import Catalogue, json_sheet, parse_json, parse_po
from tokviz.translations.naming import Label, is_regional, labels_for, recognize
from tokviz.translations.parallel import ENOUGH_SENTENCES, Parallel, pack
from tokviz.translations.registry import ENGLISH, Language
from tokviz.translations.sheets import Part, Sheet, aligned, check_extent, lines_of, merged
from tokviz.translations.table_sheets import ranked_readings, read_sheet
from tokviz.translations.tables import text_readings, workbook_readings

# Programs write these for a missing value, but each is also a word ("null" is German for zero).
_PLACEHOLDERS = {"na", "n/a", "null", "none", "nan", "-", "—"}
_ERRORS = {"#n/a", "#ref!", "#value!", "#name?", "#error!", "#div/0!", "\\n", "<na>"}
# A text longer than this never translates to one of the placeholders.
_LONGER_THAN_A_WORD = 20
_PO_CHARSET = re.compile(rb"charset=(?!utf|charset|ascii)([\w-]+)", re.IGNORECASE)
_JSON, _PO, _TABLES = (".json", ".jsonl", ".arb"), (".po", ".pot"), (".csv", ".tsv", ".tab")
# These kinds are skipped: if read as lines, their keys and markup would be counted as text.
_UNREAD = re.compile(
    r"\.(ya?ml|properties|strings|stringsdict|xcstrings|xml|xlf|xliff|tmx|resx|ftl|toml|ini|html?"
    r"|php|[cm]?js|ts|py|mo|pdf|png|jpe?g|gif|svg|ico|webp|heic|bmp|tiff?|mp[34]|mov|wav"
    r"|docx?|pptx?|zip|gz|woff2?|[ot]tf)"
)
_FORMATS = "tokviz reads CSV, TSV, XLSX, JSON, .po and plain text"


def from_files(files: Sequence[File], encoding: str | None = None) -> tuple[Parallel, bool]:
    """Returns the parallel text, and whether an encoding had to be guessed."""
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
    found = _FileReader(encoding, is_alone=len(files) == 1)
    for file, label in zip(files, labels_for([file.name for file in files]), strict=True):
        found.add(file, _shown(file, files), label)
    is_whole = len(found.parts) == 1 and not found.originals
    sheet = found.parts[0].sheet if is_whole else merged(found.parts, found.originals)
    sheet.notes += found.notes
    if unread:
        sheet.notes.append(f"Skipped, as empty or of another kind: {skipped}.")
    sheet.notes += clutter_notes(clutter)
    sheet.notes += [
        f"{listing(names)}: read as {ENCODING_TITLES.get(guess, guess)}, which is a guess."
        for guess, names in found.guessed.items()
    ]
    return _parallel(sheet), bool(found.guessed)


def from_typed(boxes: Sequence[tuple[str, str]]) -> Parallel:
    """Each box has a language's label and its text, with one sentence on each line."""
    columns: dict[str, list[str]] = {}
    for number, (typed, text) in enumerate(boxes, start=1):
        label = typed.strip() or f"Language {number}"
        if label in columns:
            raise InputError(f"Two boxes are named “{brief(label, 40)}”. Rename one.")
        columns[label] = lines_of(text.rstrip())
    rows = max(map(len, columns.values()), default=0)
    padded = {label: lines + [""] * (rows - len(lines)) for label, lines in columns.items()}
    return _parallel(Sheet(padded))


def _parallel(sheet: Sheet) -> Parallel:
    labels, notes = list(sheet.columns), list(sheet.notes)
    if len(labels) > MAX_LANGUAGES:
        raise InputError(f"There are {len(labels):,} languages, and the limit is {MAX_LANGUAGES}.")
    columns = [[_cleaned(text) for text in column] for column in sheet.columns.values()]
    check_extent(len(columns[0]) if columns else 0, len(columns))
    notes += _settle_placeholders(columns)
    present = np.array([[*map(bool, column)] for column in columns], bool, ndmin=2)
    _check_pairs(labels, present)
    # A row with text in only one language is kept but emptied, so that it counts as left out.
    languages_in_row = present.sum(axis=0)
    is_paired, kept = (languages_in_row > 1).tolist(), np.flatnonzero(languages_in_row).tolist()

    texts = {
        label: [column[row] if is_paired[row] else "" for row in kept]
        for label, column in zip(labels, columns, strict=True)
    }
    empty = [f"“{brief(label, 30)}”" for label in labels if not any(texts[label])]
    found = _languages({label: column for label, column in texts.items() if any(column)})
    unknown = [f"“{each.name}”" for each in found.values() if not each.tag]
    if empty:
        notes.append(f"Left out, with no text that another language has: {listing(empty)}.")
    if unknown:
        notes.append(f"Not a language that tokviz knows, so kept as a label: {listing(unknown)}.")
    if (paired := sum(is_paired)) < ENOUGH_SENTENCES:
        notes.append(
            f"With {plural(paired, 'sentence')}, the figures are rough: "
            f"use {ENOUGH_SENTENCES} or more."
        )
    order = sorted(found, key=lambda label: found[label].code != ENGLISH)
    return Parallel(
        {found[label].code: found[label] for label in order},
        {found[label].code: _packed(texts.pop(label), found[label]) for label in order},
        len(kept),
        tuple(notes),
    )


def _cleaned(text: str) -> str:
    """Removes the CRs and outer whitespace that a spreadsheet or an editor adds."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).strip()


def _settle_placeholders(columns: list[list[str]]) -> list[str]:
    blanked = kept = 0
    for column in columns:
        for row, text in enumerate(column):
            if len(text) > 7 or not ((word := text.lower()) in _PLACEHOLDERS or word in _ERRORS):
                continue
            if word in _ERRORS or any(_is_sentence(other[row]) for other in columns):
                column[row], blanked = "", blanked + 1
            else:
                kept += 1
    notes = [
        f"{plural(blanked, 'cell')} with an error, or NA or null for a sentence: taken as missing.",
        f"{plural(kept, 'cell')} such as NA or null beside short texts: counted as text.",
    ]
    return [note for note, count in zip(notes, (blanked, kept), strict=True) if count]


def _is_sentence(text: str) -> bool:
    # A Chinese character says about as much as three letters.
    return len(text) + 2 * sum(char >= "\u2e80" for char in text[:20]) > _LONGER_THAN_A_WORD


def _check_pairs(labels: list[str], present: Mask) -> None:
    filled = [f"“{brief(label, 30)}”" for n, label in enumerate(labels) if present[n].any()]
    if len(filled) < 2:
        found = f"Only {filled[0]} has text" if filled else "No text was found"
        raise InputError(
            f"{found}, and a premium needs two languages. Give each language a column, a box or a "
            "file of its own, and choose the files together."
        )
    if present.sum(axis=0).max() < 2:
        raise InputError(
            f"No row or key has text in two of {listing(filled)}, so nothing pairs up."
        )


def _languages(texts: dict[str, list[str]]) -> dict[str, Language]:
    """Of two varieties, such as `en-GB` and `en`, the plainer or fuller gets the FLORES code."""
    found: dict[str, Language] = {}
    variants = Counter(map(recognize, texts))
    by_priority = sorted(
        texts, key=lambda label: (is_regional(label), -sum(map(bool, texts[label])))
    )
    for label in by_priority:
        shown, language = brief(label, 40), recognize(label)
        taken = {each.code for each in found.values()}
        while shown in taken:
            shown += "′"
        if language is None:
            has_spaces = has_spaced_words(" ".join(texts[label][:200]))
            found[label] = Language(shown, shown, has_spaces=has_spaces)
            continue
        is_second = language.code in taken
        if is_second or (variants[language] > 1 and is_regional(label)):
            name = shown if language.name in shown else f"{language.name} ({shown})"
            language = replace(language, name=name)
        found[label] = replace(language, code=shown, speakers=None) if is_second else language
    return {label: found[label] for label in texts}


def _packed(texts: list[str], language: Language) -> bytes:
    sample = "".join(texts[:200]).replace(" ", "")
    if len(sample) > 4 and 2 * sample.count("?") > len(sample):
        raise InputError(
            f"{language.name} is mostly question marks: the file was saved in an encoding that "
            "lacks its letters. Save it again as XLSX or “CSV UTF-8”."
        )
    try:
        sentences = [text.encode() for text in texts]
    except UnicodeEncodeError as error:
        try:
            to_utf8(error.object)
        except InputError as cause:
            row = texts.index(error.object) + 1
            raise InputError(f"{language.name}, row {row:,}: {cause}") from error
        raise
    check_size(max(map(len, sentences)), MAX_SENTENCE_BYTES, f"One text in {language.name}")
    return pack(sentences)


def _suffix(file: File) -> str:
    return PurePosixPath(file.name).suffix.lower()


def _shown(file: File, among: Sequence[File]) -> str:
    """Names a file for a message, with its folder if another file has the same name."""
    name = PurePosixPath(file.name).name
    return brief(file.name if sum(f.name.endswith(f"/{name}") for f in among) > 1 else name, 60)


@contextmanager
def _errors_named(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply.") from error


class _FileReader:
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
        with _errors_named(name):
            if text is None:
                self._add_workbook(file, name, label)
            elif suffix in _JSON:
                value = parse_json(text)
                self._add(name, label, json_sheet(value, label.language, is_alone=self._is_alone))
            elif suffix in _PO:
                self._add_catalogue(parse_po(text), name, label, is_template=suffix == ".pot")
            elif suffix in _TABLES or self._is_alone:
                readings = text_readings(text)
                self._add(
                    name, label, read_sheet(readings[ranked_readings(readings)[0]](), language)
                )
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
        readings = workbook_readings(file.content)
        if not readings:
            raise InputError("It has no visible sheet.")
        titles = [title for title in readings if recognize(title)]
        if len(titles) > 1:
            for title in titles:
                self._add(f"{name}, {title}", label, read_sheet(readings[title](), title))
            return
        language = None if self._is_alone else label.language
        titles = [list(readings)[index] for index in ranked_readings(list(readings.values()))]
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
        self, catalogue: Catalogue, name: str, label: Label, *, is_template: bool
    ) -> None:
        msgids = aligned({catalogue.source_language: catalogue.sources})
        self.originals.append(Part(name, label.rest, msgids))
        if is_template:
            return
        language, declared = label.language, catalogue.language
        named = recognize(language)
        # A single file's folder may have any name, so its header's language counts for more.
        if declared and (not named or (self._is_alone and not name.startswith(language))):
            language = declared
        elif declared and named and recognize(declared) != named:
            self.notes.append(
                f"{name} says it is “{brief(declared, 20)}”, but is read as {named.name}."
            )
        self._add(name, label, aligned({language: catalogue.translations}))
        if catalogue.fuzzy:
            self.notes.append(f"{name}: {plural(catalogue.fuzzy, 'fuzzy translation')} left out.")
