"""Takes delimited text or a workbook, and yields its rows with every cell as text."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tokviz._limits import MAX_SENTENCE_BYTES
from tokviz.errors import InputError, brief

Row = tuple[int, list[str]]
"""A row has its line or row number, and its cells."""
Reading = Callable[[], Iterator[Row]]
"""Reads a file as a table in one way, by one delimiter or one sheet, and skips blank rows."""

_DELIMITERS = "\t,;|"
_DECLARED = re.compile(r'"?sep=(.)"?[ \t]*(\r\n?|\n)', re.IGNORECASE)
_BLOCK_CHARS = 1 << 16

csv.field_size_limit(max(csv.field_size_limit(), MAX_SENTENCE_BYTES))


def text_readings(text: str) -> list[Reading]:
    if declared := _DECLARED.match(text):
        return [partial(_delimited, "\n" + text[declared.end() :], declared[1])]
    return [partial(_delimited, text, delimiter) for delimiter in _DELIMITERS]


def _lines(text: str) -> Iterator[str]:
    """Copies the text a block at a time, since most readings stop after a few lines."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK_CHARS) + 1 or len(text)
        yield from io.StringIO(text[start:stop], newline="")
        start = stop


def _delimited(text: str, delimiter: str) -> Iterator[Row]:
    # Programs write TSV without quoting, and spreadsheets with it.
    is_bare = delimiter == "\t" and _has_bare_quotes(text)
    reader = csv.reader(
        _lines(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield number, stripped
            number = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise InputError(
                f"Line {number:,} has a cell of over 1 MB, or an open quote."
            ) from error
        raise InputError(
            f"Line {number:,} has a quotation mark that is not closed, or text after the closing "
            'one. Inside a quoted cell, write a quotation mark twice ("").'
        ) from error


def _has_bare_quotes(text: str) -> bool:
    if '"' not in text:
        return False
    try:
        # A cell with both a line end and a tab in it means that a quote ran on into other rows.
        rows = csv.reader(_lines(text), delimiter="\t", strict=True)
        return any("\t" in cell and "\n" in cell for cells in rows for cell in cells)
    except csv.Error:
        return True


def workbook_readings(content: bytes) -> dict[str, Reading]:
    """Returns a reading of each visible sheet, by the sheet's name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            sheet.name: partial(
                _sheet, workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            )
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise InputError(
            f"It cannot be read as a workbook ({brief(error, 60)}). Save it again as XLSX or CSV."
        ) from error


def _sheet(sheet: Any) -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), start=1):
        if any(texts := [*map(cell_text, cells)]):
            yield number, texts


def cell_text(value: object) -> str:
    """Writes a value as a spreadsheet shows it, since a workbook stores 5 as 5.0."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
