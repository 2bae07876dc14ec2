"""Telling a table of words and counts from running text, and reading it as people save it."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from tokviz.errors import InputError, brief

Table = list[tuple[str, int]]
_Line = tuple[int, str]
"""A line's number, from 1, and its text."""

_HEADED_DELIMITERS = "\t,;|"
# Where several would do, the first wins: in `hug, 10` the comma is no part of the word.
_DELIMITERS = "\t;,: "
_WORD_HEADING = re.compile(
    "words?|token|term|text|events|wort|mot|palabra|parola|palavra|woord|ord|słowo|slovo|слово"
    "|词|单词|単語|단어"
)
_COUNT_HEADING = re.compile(
    "counts?|frequency|freq|occurrences|n|anzahl|häufigkeit|nombre|fréquence|effectif|frecuencia"
    "|cantidad|conteo|recuento|frequenza|conteggio|frequência|contagem|aantal|frequentie|antal"
    "|liczba|počet|частота|количество|频率|词频|次数|頻度|回数|빈도"
)
# Too common in prose to prove a heading, unless rows of two columns follow.
_VAGUE_COUNT_HEADINGS = ("#", "cnt", "number", "times", "total")
_LINES_ABOVE_A_HEADING = 10
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '])[0-9]{3}(\1[0-9]{3}){0,5}")
_NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18})?([eE]\+?[0-9]{1,2})?")
_NO_DATA = re.compile(r"[-=_:\s]*|```")


def read_table(lines: Sequence[str]) -> Table | None:
    """None for running text. In a table, a row that cannot be read is refused by its line."""
    filled = [(number, line) for number, line in enumerate(lines, start=1) if line]
    for delimiter in _HEADED_DELIMITERS:
        for index, (_, line) in enumerate(filled[:_LINES_ABOVE_A_HEADING]):
            names = [cell.lower() for cell in _cells(line, delimiter)]
            word, count = (
                next((at for at, name in enumerate(names) if known.fullmatch(name)), None)
                for known in (_WORD_HEADING, _COUNT_HEADING)
            )
            if word is not None and count is not None:
                return _under_heading(filled[index + 1 :], delimiter, word, count)
    return _two_columns(filled) or _counts_first([line for _, line in filled])


def _two_columns(lines: list[_Line]) -> Table | None:
    # The comma of 1,000 parts nothing.
    if all(re.fullmatch(r"[\d,]+", line) and _count(line, ",") for _, line in lines):
        return None
    # A sample is enough to choose, and spares a long text five readings.
    sample = [line for _, line in lines[:100]]
    found = {each: sum(bool(_row(line, each)) for line in sample) for each in _DELIMITERS}
    if not (most := max(found.values())):
        return None
    usual = next(each for each in _DELIMITERS if found[each] > most / 2)
    # In `hug:`, a tab and `10`, the tab only lines up the counts.
    if found[":"] == most > 1:
        usual = ":"
    has_heading = _is_heading(_cells(lines[0][1].strip(), usual))
    lines = lines[has_heading:]
    rows = [_row_among(line, usual) for _, line in lines]
    table = [row for row in rows if row]
    # One line with a comma or a space in it is more likely a sentence.
    if len(lines) < 2 and usual != "\t" and not has_heading:
        return None
    if len(table) == len(lines):
        return _without_total(table) if has_heading else table
    unread = [line for line, row in zip(lines, rows, strict=True) if not row]
    has_digits = all(re.search(r"\d", "".join(_cells(text, usual)[1:2])) for _, text in unread)
    if has_heading or len(table) > len(unread) or (len(table) == len(unread) and has_digits):
        number, text = unread[0]
        raise InputError(
            f"Line {number:,} of the table, “{brief(text.strip(), 40)}”, is not a word and a "
            "whole number. Correct or remove it. To train on this as running text, join its lines."
        )
    return None


def _is_heading(cells: list[str]) -> bool:
    """Any other first line without a count could be a mistyped row, so it is not dropped."""
    name = cells[1].lower() if len(cells) == 2 else ""
    return name in _VAGUE_COUNT_HEADINGS or bool(_COUNT_HEADING.fullmatch(name))


def _row_among(line: str, usual: str) -> tuple[str, int] | None:
    """A line that lacks the table's usual delimiter may have another."""
    # Among rows parted by spaces, the colon of `hug: 10` is still no part of the word.
    delimiters = usual if usual != " " and usual in line.strip() else _DELIMITERS
    return next(filter(None, (_row(line, each) for each in delimiters)), None)


def _row(line: str, delimiter: str) -> tuple[str, int] | None:
    if delimiter == "," and re.search(r"[\s:;]\d{1,3}(,\d{3})+$", line):
        return None  # The comma is that of `hug 1,000`.
    cells = _cells(line.strip().rstrip(delimiter), delimiter)
    if delimiter == "\t":
        cells = [*filter(None, cells)]  # Several tabs may line the counts up.
    if len(cells) != 2 or not cells[0] or (count := _count(cells[1], delimiter)) is None:
        return None
    return cells[0], count


def _counts_first(lines: list[str]) -> Table | None:
    """As `uniq -c` prints them. A numbered list is running text."""
    rows = [re.fullmatch(r"\s*([0-9]{1,18})\s+(\S*[^\s\d]\S*)", line[:200]) for line in lines]
    table = [(row[2], int(row[1])) for row in rows if row]
    is_numbered = [count for _, count in table] == [*range(1, len(table) + 1)]
    return table if len(table) == len(lines) > 1 and not is_numbered else None


def _under_heading(lines: list[_Line], delimiter: str, word: int, count: int) -> Table:
    table = []
    for number, line in lines:
        cells = _cells(line, delimiter)
        if all(map(_NO_DATA.fullmatch, cells)):
            continue
        cells += [""] * (max(word, count) + 1 - len(cells))
        if (times := _count(cells[count], delimiter)) is None:
            raise InputError(
                f"Line {number:,} of the table has “{brief(cells[count], 30)}” as its count. "
                "A count is a whole number."
            )
        table.append((cells[word], times))
    return _without_total(table)


def _without_total(table: Table) -> Table:
    """A spreadsheet's sum is no word."""
    if len(table) > 1 and table[-1][0].lower() in ("total", "sum", "summe"):
        return table[:-1] if table[-1][1] == sum(times for _, times in table[:-1]) else table
    return table


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    if delimiter == ":":
        # The colon of 10:30 parts nothing.
        return [cell.strip() for cell in re.split(r":\s|(?<=\D):(?=\d)", line, maxsplit=1)]
    try:
        cells = (
            line.split("\t") if delimiter == "\t" else next(csv.reader([line], delimiter=delimiter))
        )
    except csv.Error:  # One field of over 128 KB.
        cells = [line]
    return [cell.strip() for cell in cells]


def _count(cell: str, delimiter: str) -> int | None:
    """Spreadsheets also write 5 as 5.0 or 5E+00, and 1000 as 1,000 or 1 000."""
    digits = unicodedata.normalize("NFKC", cell)
    if grouped := _GROUPED.fullmatch(digits):
        # 1.000 is a thousand where cells are parted by semicolons. Elsewhere it may be one.
        is_unclear = grouped[1] == "." and delimiter != ";"
        return None if is_unclear else int(digits.replace(grouped[1], ""))
    if delimiter == ";":
        digits = digits.replace(",", ".")
    if not _NUMBER.fullmatch(digits):
        return None
    value = Decimal(digits)
    return int(value) if value == value.to_integral_value() else None
