"""Takes a table, and returns HTML for people, or CSV or a workbook for spreadsheets."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from typing import NamedTuple

from tokviz.render.records import csv_text

Value = str | float | Decimal | bool | None
_WIDEST_COLUMN = 60


class Shown(NamedTuple):
    text: str
    tone: str = ""
    """The cell gets this CSS class."""


class Markup(NamedTuple):
    html: str
    """This HTML must already be escaped."""


Cell = str | Shown | Markup


@dataclass(frozen=True)
class Records:
    """Holds unrounded values, under field names that programs may rely on."""

    title: str
    fields: Sequence[str]
    rows: Sequence[Sequence[Value]]

    def with_caveats(self, caveats: Sequence[str]) -> "Records":
        """Adds a last column with each row's caveat, unless no row has one."""
        if not any(caveats):
            return self
        rows = [[*row, caveat] for row, caveat in zip(self.rows, caveats, strict=True)]
        return Records(self.title, (*self.fields, "caveat"), rows)

    def csv(self, *, for_pipe: bool = False) -> str:
        return csv_text(self.fields, self.rows, for_pipe=for_pipe)


def table_html(headings: dict[str, str], rows: Sequence[Sequence[Cell]], foot: bool = False) -> str:
    """`headings` has each column's meaning. With `foot`, the last row is a total."""
    head = "".join(
        f'<th scope="col" title="{escape(meaning)}">{escape(name)}</th>'
        for name, meaning in headings.items()
    )
    lines = [f"<tr>{''.join(_cell(cell, n) for n, cell in enumerate(row))}</tr>" for row in rows]
    total = f"<tfoot>{lines.pop()}</tfoot>" if foot else ""
    return (
        f'<table class="tv-figures"><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(lines)}</tbody>{total}</table>"
    )


def _cell(cell: Cell, column: int) -> str:
    text, tone = cell if isinstance(cell, Shown) else (cell, "")
    html = text.html if isinstance(text, Markup) else escape(text)
    attribute = f' class="{tone}"' if tone else ""
    return (
        f"<td{attribute}>{html}</td>"
        if column
        else f'<th scope="row"{attribute}><bdi>{html}</bdi></th>'
    )


def workbook(tables: Sequence[Records]) -> bytes:
    """Writes a sheet for each table. Text is stored as text, so it never runs as a formula."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        fraction = book.add_format({"num_format": "#,##0.000"})
        for table in tables:
            sheet = book.add_worksheet(table.title)
            sheet.write_row(0, 0, table.fields, bold)
            for row, values in enumerate(table.rows, start=1):
                for column, value in enumerate(values):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)
                    else:
                        sheet.write(
                            row, column, value, fraction if isinstance(value, float) else None
                        )
            sheet.freeze_panes(1, 0)
            sheet.autofit(_WIDEST_COLUMN * 8)
    return buffer.getvalue()
