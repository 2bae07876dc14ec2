"""Turns panels into the HTML report, and returns the charts for the browser to draw into it."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version

from tokviz.render.charts import Figure, in_pages
from tokviz.render.panel import Panel
from tokviz.render.templates import fill_template

# With more rows than this, a chart would not fit a printed page under its heading.
_ROWS_ON_A_PAGE = 36


def report(
    summary: Sequence[str], panels: Sequence[Panel], terms: dict[str, dict[str, str]]
) -> tuple[str, list[Figure]]:
    """The HTML has an empty `<img data-chart>` for each of the charts, in the same order."""
    sections = [(panel, _pages(panel), _row_count(panel) > _ROWS_ON_A_PAGE) for panel in panels]
    html = fill_template(
        "languages/report",
        version=version("tokviz"),
        today=date.today(),
        summary=summary,
        sections=sections,
        terms=terms,
    )
    return html, [chart for _, charts, _ in sections for chart in charts]


def _pages(panel: Panel) -> list[Figure]:
    return in_pages(panel.chart, _ROWS_ON_A_PAGE) if panel.chart else []


def _row_count(panel: Panel) -> int:
    return int(panel.chart["layout"]["meta"]["rows"]) if panel.chart else panel.html.count("<tr>")
