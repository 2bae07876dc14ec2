"""Users' own translations, typed or in files, as a parallel text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tokviz._limits import MAX_LANGUAGES, MAX_SENTENCE_BYTES, check_size
from tokviz._wording import listing, plural
from tokviz.errors import InputError, brief
from tokviz.files.bundles import File
from tokviz.files.translations.merging import lines_of
from tokviz.files.translations.naming import is_regional, recognize
from tokviz.files.translations.parallel import ENOUGH_SENTENCES, Parallel, pack
from tokviz.files.translations.registry import ENGLISH, Language
from tokviz.files.translations.sheets import Sheet, check_extent
from tokviz.files.translations.translation_files import read_files
from tokviz.tokenizers.spans import Mask
from tokviz.tokenizers.split import to_utf8
from tokviz.tokenizers.summary import has_spaced_words

# Each is a word somewhere ("null" is German for zero), and also what programs write for nothing.
_PLACEHOLDERS = {"na", "n/a", "null", "none", "nan", "-", "—"}
_ERRORS = {"#n/a", "#ref!", "#value!", "#name?", "#error!", "#div/0!", "\\n", "<na>"}
# No text this long translates to one of them.
_LONGER_THAN_A_WORD = 20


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
    # A row in one language is kept, empty, so that it counts as left out.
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
    """What a spreadsheet or an editor adds is no part of the message."""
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
    """Of `en-GB` and `en`, or `pt-PT` and `pt-BR`, the fuller or plainer one gets the code."""
    found: dict[str, Language] = {}
    variants = Counter(map(recognize, texts))
    by_claim = sorted(texts, key=lambda label: (is_regional(label), -sum(map(bool, texts[label]))))
    for label in by_claim:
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
