"""The translations in a JSON file, which may hold one language or all of them."""

from typing import Any

from tokviz.files.translations.locales import message_field, strings_in
from tokviz.files.translations.naming import recognize
from tokviz.files.translations.sheets import Sheet, Strings, aligned
from tokviz.files.translations.table_sheets import read_sheet
from tokviz.files.translations.tables import cell_text


def json_sheet(value: Any, label: str, *, is_alone: bool) -> Sheet:
    """`label` is what the file's name says of its language."""
    if isinstance(value, dict) and isinstance(value.get("@@locale"), str):
        label = value["@@locale"]
    if isinstance(value, dict) and value.keys() == {"locale", "translations"}:  # Angular's.
        label, value = str(value["locale"]), value["translations"]
    inner = value
    while isinstance(inner, dict) and len(inner) == 1 and not recognize(next(iter(inner))):
        (inner,) = inner.values()
    if _is_records(inner) and (is_alone or inner is value):
        return _from_records(inner, None if is_alone else label)
    if isinstance(inner, dict) and _are_languages(list(inner)):
        is_nested = all(isinstance(each, dict | list) for each in inner.values())
        is_own = [*map(recognize, inner)] == [recognize(label)]  # As Rails wraps each file.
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
