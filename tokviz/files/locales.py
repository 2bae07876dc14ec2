"""Strings by key, from the JSON and gettext files that products keep their translations in."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from tokviz.errors import InputError, brief

# Chrome's extensions, FormatJS and Transifex wrap each string in an object, beside its notes.
_WRAPPED = ("message", "defaultMessage", "string")
_NOTES = {"description", "placeholders", "context", "developer_comment", "character_limit"}


class Catalogue(NamedTuple):
    language: str
    source_language: str
    translations: dict[str, str]
    sources: dict[str, str]
    fuzzy: int


def parse_json(text: str) -> Any:
    """One value, or a list of the values of JSON Lines."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        try:
            if error.msg == "Extra data":
                return [json.loads(line) for line in text.split("\n") if line.strip()]
        except (ValueError, RecursionError):
            pass
        raise InputError(
            f"It is not valid JSON at line {error.lineno:,}, column {error.colno:,}: {error.msg}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError("Its JSON is nested too deeply, or has a huge number.") from error


def strings_in(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every string with the keys that lead to it. Numbers, nulls and notes are no messages."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from strings_in(item, (*path, str(index)))
    elif isinstance(value, dict):
        rest = value.keys() - _NOTES
        if path and len(rest) == 1 and (only := rest.pop()) in _WRAPPED:
            yield from strings_in(value[only], (*path, only))
            return
        for key, item in value.items():
            if not key.startswith(("@", "$schema")):  # Flutter's notes.
                yield from strings_in(item, (*path, key))


def parse_po(text: str) -> Catalogue:
    """Fuzzy and obsolete entries count as untranslated, as they do for gettext."""
    import polib

    # polib cuts lines at more than line ends, and opens a text that names a file (a NUL cannot).
    breaks = {
        ord(char): chr(0x10FF00 + n) for n, char in enumerate("\v\f\x1c\x1d\x1e\x85\u2028\u2029")
    }
    back = {ord(stand_in): code for code, stand_in in breaks.items()}
    try:
        entries = polib.pofile(text.translate(breaks) + "\n# \0", encoding="utf-8")
    except (OSError, ValueError, KeyError, IndexError) as error:
        raise InputError(f"It is not a valid .po file: {brief(error, 80)}.") from error
    translations, sources, fuzzy = {}, {}, 0
    for entry in entries:
        if entry.obsolete:
            continue
        fuzzy += entry.fuzzy
        forms = [entry.msgstr_plural[n] for n in sorted(entry.msgstr_plural)] or [entry.msgstr]
        # Of many plural forms, the last is the one for most numbers.
        pairs = [(entry.msgid, forms[0]), (entry.msgid_plural, forms[-1])]
        for form, (source, translation) in enumerate(pairs):
            key = f"{entry.msgctxt}\x04" * bool(entry.msgctxt) + entry.msgid + "\0" * form
            if source:
                sources[key] = source.translate(back)
                translations[key] = "" if entry.fuzzy else translation.translate(back)
    language, source_language = (
        entries.metadata.get(field, "").strip() for field in ("Language", "X-Source-Language")
    )
    return Catalogue(language, source_language or "en", translations, sources, fuzzy)
