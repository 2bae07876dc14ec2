"""Users' own translations, typed or in files, as a parallel text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tokviz._limits import MAX_LANGUAGES, MAX_SENTENCE_BYTES, check_size
from tokviz._wording import listing, plural
from tokviz.analysis.comparison import has_spaced_words
from tokviz.analysis.languages.naming import recognize
from tokviz.analysis.languages.parallel import Parallel, pack
from tokviz.analysis.languages.registry import ENGLISH, Language
from tokviz.analysis.languages.sheets import Sheet, check_extent
from tokviz.analysis.languages.translation_files import lines_of, read_files
from tokviz.errors import InputError, brief
from tokviz.files.bundles import File
from tokviz.tokenizers.split import to_utf8

# Each is a word somewhere ("null" is German for zero), and also what programs write for nothing.
_PLACEHOLDERS = {"NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "nan", "NaN", "-", "—"}
# No text this long translates to one of them.
_LONGER_THAN_A_WORD = 20
_FEW_SENTENCES = 30


def from_files(files: Sequence[File], encoding: str | None = None) -> tuple[Parallel, bool]:
    """The text, and whether an encoding had to be guessed."""
    sheet, guessed = read_files(files, encoding)
    return _parallel(sheet), guessed


def from_typed(boxes: Sequence[tuple[str, str]]) -> Parallel:
    """A label and a text for each language, with a sentence to a line."""
    columns: dict[str, list[str]] = {}
    for number, (typed, text) in enumerate(boxes, start=1):
        label = typed.strip() or f"Language {number}"
        if label in columns:
            raise InputError(f"Two boxes are named “{brief(label, 40)}”. Rename one.")
        columns[label] = lines_of(text)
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
    present = (
        np.array([[*map(bool, column)] for column in columns], bool).reshape(len(labels), -1)
        if labels
        else np.zeros((0, 0), bool)
    )
    _check_pairs(labels, present)
    # A row in one language is kept, empty, so that it counts as left out.
    languages_in_row = present.sum(axis=0)
    is_paired, kept = (languages_in_row > 1).tolist(), np.flatnonzero(languages_in_row).tolist()

    languages: dict[str, Language] = {}
    packed, empty, unknown = {}, [], []
    for label, column in zip(labels, columns, strict=True):
        texts = [column[row] if is_paired[row] else "" for row in kept]
        if not any(texts):
            empty.append(f"“{brief(label, 30)}”")
            continue
        language = _language(label, languages, texts)
        unknown += [f"“{language.name}”"] * (not language.tag)
        languages[language.code], packed[language.code] = language, _packed(texts, language)
    if empty:
        notes.append(f"Left out, with no text that another language has: {listing(empty)}.")
    if unknown:
        notes.append(f"Not a language that tokviz knows, so kept as a label: {listing(unknown)}.")
    if (paired := sum(is_paired)) < _FEW_SENTENCES:
        notes.append(f"With {plural(paired, 'sentence')}, the figures are rough: use 30 or more.")
    order = sorted(languages, key=lambda code: code != ENGLISH)
    return Parallel(
        {code: languages[code] for code in order},
        {code: packed[code] for code in order},
        len(kept),
        tuple(notes),
    )


def _cleaned(text: str) -> str:
    """What a spreadsheet or an editor adds is no part of the message."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).strip()


def _settle_placeholders(columns: list[list[str]]) -> list[str]:
    blanked = kept = 0
    for column in columns:
        for row, text in enumerate(column):
            if len(text) > 4 or text not in _PLACEHOLDERS:
                continue
            if any(len(other[row]) > _LONGER_THAN_A_WORD for other in columns):
                column[row], blanked = "", blanked + 1
            else:
                kept += 1
    such = "such as NA or null"
    notes = [
        f"{plural(blanked, 'cell')} {such} beside a whole sentence: taken as missing.",
        f"{plural(kept, 'cell')} {such} beside short texts: counted as text.",
    ]
    return [note for note, count in zip(notes, (blanked, kept), strict=True) if count]


def _check_pairs(
    labels: list[str], present: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
) -> None:
    filled = [
        f"“{brief(label, 30)}”" for label, row in zip(labels, present, strict=True) if row.any()
    ]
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


def _language(label: str, taken: dict[str, Language], texts: list[str]) -> Language:
    shown, found = brief(label, 40), recognize(label)
    if found and found.code not in taken:
        return found
    while shown in taken:
        shown += "′"
    if found:  # pt-BR and pt-PT, say.
        name = shown if found.name in shown else f"{found.name} ({shown})"
        return replace(found, code=shown, name=name, speakers=None)
    return Language(shown, shown, has_spaces=has_spaced_words(" ".join(texts[:200])))


def _packed(texts: list[str], language: Language) -> bytes:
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
