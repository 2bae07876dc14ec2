"""From the Numbers page's fields, as they were typed, to the panel of each view."""

import re
import unicodedata
from collections.abc import Sequence

from tokviz._limits import MAX_MAPPED_INTEGERS, MAX_NUMBER_CHARS, MAX_TYPED_NUMBERS
from tokviz.errors import InputError, brief
from tokviz.features.numbers import maps
from tokviz.features.numbers.curve import curve_panel
from tokviz.features.numbers.lineup import Column
from tokviz.features.numbers.options import NumbersSource
from tokviz.features.numbers.sums import sum_panel
from tokviz.features.numbers.written import formats_panel, typed_panel
from tokviz.render.panel import Panel
from tokviz.render.tables import Records
from tokviz.tokenizers.split import to_utf8

_MOST_DIGITS = 18
_PLAIN = re.compile(r"^([-+−]?[$€£¥₹]?)([1-9][0-9]*)((?:\.[0-9]+)?%?)$")
_INTEGER = re.compile(r"-?(\d+|\d{1,3}([, _]\d{2,3})*[, _]\d{3})", re.ASCII)


def _integer(typed: str, field: str) -> int:
    plain = (" " if c.isspace() else str(unicodedata.decimal(c, c)) for c in typed.strip())
    text = "".join(plain).replace("−", "-")
    if not _INTEGER.fullmatch(text):
        said = f"is “{brief(typed, 24)}”" if text else "is empty"
        raise InputError(f"{field} {said}. Type a whole number, such as 1234 or 1,234.")
    digits = re.sub("[, _]", "", text)
    if len(digits.lstrip("-")) > _MOST_DIGITS:
        raise InputError(f"{field} is over the limit of {_MOST_DIGITS} digits.")
    return int(digits)


def _operand(typed: str, field: str) -> int:
    if (value := _integer(typed, field)) < 0:
        raise InputError(f"{field} is negative. Columns and carries need a number from 0 up.")
    return value


def _integers(choices: NumbersSource) -> range:
    first, last = _integer(choices.start, "“From”"), _integer(choices.end, "“To”")
    if last < first:
        raise InputError(f"“To” is below “From”. Make it {first:,} or more.")
    if last - first >= MAX_MAPPED_INTEGERS:
        raise InputError(
            f"A map holds up to {MAX_MAPPED_INTEGERS:,} integers. "
            f"From {first:,}, it can go to {first + MAX_MAPPED_INTEGERS - 1:,}."
        )
    return range(first, last + 1)


def _typed(choices: NumbersSource) -> list[str]:
    to_utf8(choices.text)
    lines = [line.strip() for line in choices.text.splitlines()]
    numbers = list(filter(None, lines))
    if len(numbers) > MAX_TYPED_NUMBERS:
        raise InputError(f"There are {len(numbers):,} numbers, and {MAX_TYPED_NUMBERS} fit.")
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_NUMBER_CHARS:
            raise InputError(
                f"Line {number} is over {MAX_NUMBER_CHARS} characters. Put one number on a line."
            )
    return [_PLAIN.sub(_with_commas, number) for number in numbers] if choices.commas else numbers


def _with_commas(found: re.Match[str]) -> str:
    return f"{found[1]}{int(found[2]):,}{found[3]}"


def mapped(columns: Sequence[Column], choices: NumbersSource) -> Column:
    return next((column for column in columns if column.key == choices.mapped), columns[0])


def panel_for(columns: Sequence[Column], choices: NumbersSource) -> Panel:
    match choices.view:
        case "map":
            return maps.map_panel(mapped(columns, choices), _integers(choices), choices.colouring)
        case "years":
            return maps.years_panel(columns, choices.colouring)
        case "length":
            return curve_panel(columns)
        case "arithmetic":
            first = _operand(choices.first, "The first number")
            second = _operand(choices.second, "The second number")
            return sum_panel(columns, first, second, choices.operation, commas=choices.commas)
        case "formats":
            return formats_panel(columns)
    return typed_panel(columns, _typed(choices))


def records_for(columns: Sequence[Column], choices: NumbersSource) -> Records:
    if choices.view == "years":
        return maps.map_records(columns, maps.YEARS)
    return maps.map_records([mapped(columns, choices)], _integers(choices))
