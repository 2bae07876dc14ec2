"""Translations side by side, as every kind of file is first read."""

from dataclasses import dataclass, field

from tokviz._limits import MAX_TRANSLATED_CELLS, MAX_TRANSLATED_ROWS
from tokviz._wording import plural
from tokviz.errors import InputError, brief

Strings = dict[str, dict[str, str]]
"""By label, then by key."""


@dataclass
class Sheet:
    """Columns of equal length, by label. Without keys, rows match other files' by position."""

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
