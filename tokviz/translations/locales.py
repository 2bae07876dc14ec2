"""Reads the JSON and gettext files that products keep their translations in, as strings by key."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tokviz.errors import InputError, brief
from tokviz.translations.naming import recognize
from tokviz.translations.sheets import Sheet, Strings, aligned
from tokviz.translations.table_sheets import read_sheet
from tokviz.translations.tables import cell_text

# Chrome's extensions, FormatJS, Lingui and others wrap each string in an object, beside its notes.
_WRAPPERS = ("translation", "message", "defaultMessage", "string", "value", "text")
_CUT_SHORT = re.compile(
    r'^[ \t]*(?:msg\w+(?:\[\d+\])?[ \t]+)?"(?:.*[^"\s])?[ \t]*\r?$', re.MULTILINE
)


class Catalogue(NamedTuple):
    language: str
    source_language: str
    translations: dict[str, str]
    sources: dict[str, str]
    fuzzy: int


def parse_json(text: str) -> Any:
    """Parses one JSON value, or JSON Lines as a list of values."""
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
    """Yields every string with the keys that lead to it, and skips numbers, nulls and notes."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from strings_in(item, (*path, str(index)))
    elif isinstance(value, dict):
        for key, item in value.items():
            if not _is_note(key):
                yield from strings_in(item, (*path, key))


def _is_note(key: str) -> bool:
    return key.startswith(("@", "$schema", "_comment", "_meta", "//")) or key == "smartling"


def message_field(value: Any) -> str | None:
    """Names the field that holds the string, if every entry of a file is an object that has it."""
    entries = [v for k, v in value.items() if not _is_note(k)] if isinstance(value, dict) else []
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        return None
    return next((name for name in _WRAPPERS if all(name in entry for entry in entries)), None)


def parse_po(text: str) -> Catalogue:
    """Fuzzy and obsolete entries count as untranslated, as they do for gettext."""
    import polib

    if cut := _CUT_SHORT.search(text):  # polib would take an unclosed string for a whole one.
        raise InputError(
            f"Line {text.count(chr(10), 0, cut.start()) + 1:,} has a string that is not closed."
        )

    # polib also cuts lines at these characters, so they are swapped out while it reads. It opens a
    # text that names a file, which the added NUL prevents.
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
        if entry.obsolete or entry.msgid == "translator-credits":
            continue
        fuzzy += entry.fuzzy
        forms = [entry.msgstr_plural[n] for n in sorted(entry.msgstr_plural)] or [entry.msgstr]
        # Of many plural forms, the last is the one for most numbers.
        pairs = [(entry.msgid, forms[0]), (entry.msgid_plural, forms[-1])]
        singular = f"{entry.msgctxt}\x04{entry.msgid}" if entry.msgctxt else entry.msgid
        for key, (source, translation) in zip((singular, f"{singular}\0"), pairs, strict=True):
            if source:
                sources[key] = source.translate(back)
                translations[key] = "" if entry.fuzzy else translation.translate(back)
    language, source_language = (
        entries.metadata.get(field, "").strip() for field in ("Language", "X-Source-Language")
    )
    return Catalogue(language, source_language or "en", translations, sources, fuzzy)


def json_sheet(value: Any, label: str, *, is_alone: bool) -> Sheet:
    """Reads JSON of one language or of several. `label` is the language in the file's name."""
    if isinstance(value, dict) and isinstance(value.get("@@locale"), str):
        label = value["@@locale"]
    # This is Angular's layout.
    if isinstance(value, dict) and value.keys() == {"locale", "translations"}:
        label, value = str(value["locale"]), value["translations"]
    inner = value
    while isinstance(inner, dict) and len(inner) == 1 and not recognize(next(iter(inner))):
        (inner,) = inner.values()
    if _is_records(inner) and (is_alone or inner is value):
        return _from_records(inner, None if is_alone else label)
    if isinstance(inner, dict) and _are_languages(list(inner)):
        is_nested = all(isinstance(each, dict | list) for each in inner.values())
        # Rails wraps each file's strings in a key that names its language.
        is_own = [*map(recognize, inner)] == [recognize(label)]
        if is_nested and (is_alone or is_own or not recognize(label)):
            return _by_language(inner)
    found = list(strings_in(value))
    if (is_alone or not recognize(label)) and _are_languages(
        [path[-1] for path, _ in found if path]
    ):
        records: dict[tuple[str, ...], dict[str, str]] = {}
        for path, text in found:
            records.setdefault(path[:-1], {})[path[-1]] = text
        return _from_records(list(records.values()), None)
    return _by_language({label: value})


def _are_languages(names: list[str]) -> bool:
    distinct = set(names)
    return 2 * sum(bool(recognize(name)) for name in distinct) > len(distinct)


def _is_records(value: Any) -> bool:
    """A list of flat objects is a table."""
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return False
    return bool(value) and not any(isinstance(v, dict) for item in value for v in item.values())


def _from_records(records: list[dict[str, Any]], label: str | None) -> Sheet:
    fields = list(
        {name: None for item in records for name, v in item.items() if not isinstance(v, list)}
    )
    table = [fields, *([cell_text(item.get(name)) for name in fields] for item in records)]
    return read_sheet((row for row in enumerate(table) if any(row[1])), label)


def _by_language(values: dict[str, Any]) -> Sheet:
    strings: Strings = {}
    notes: dict[str, None] = {}
    for label, value in values.items():
        if field := message_field(value):
            notes[f"Of each entry, only its “{field}” is counted."] = None
        found = (
            (path, text) for path, text in strings_in(value) if not field or path[1:2] == (field,)
        )
        strings[label] = {".".join(path[:1] + path[2:] if field else path): t for path, t in found}
    sheet = aligned(strings)
    sheet.notes += notes
    return sheet
