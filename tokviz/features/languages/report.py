"""The hand-over report. The browser draws its charts into it, as pictures that need no script."""

from collections.abc import Sequence
from datetime import date
from html import escape
from importlib.metadata import version

from tokviz._paths import read_asset
from tokviz.render.charts import Figure, in_pages
from tokviz.render.document import standalone_page
from tokviz.render.panel import Panel, terms_html

# With more, a chart would not fit a printed page under its heading.
_ROWS_ON_A_PAGE = 36


def report(
    summary: Sequence[str], panels: Sequence[Panel], terms: dict[str, dict[str, str]]
) -> tuple[str, list[Figure]]:
    """The page, with an empty `<img data-chart>` for each of the charts."""
    title = "What the same message costs in other languages"
    points = "".join(f"<li>{escape(line)}</li>" for line in summary)
    sections = "".join(map(_section, panels)) + "".join(
        f'<section class="tv-long"><h2>{escape(name)}</h2>{terms_html(each)}</section>'
        for name, each in terms.items()
    )
    styles = "".join(
        read_asset(f"{name}.css")
        for name in ("shared/tokens", "shared/figures", "languages/report")
    )
    body = (
        f'<style>{styles}</style><main class="tv tv-report"><h1>{title}</h1>'
        f'<p class="tv-basis">Made with tokviz {version("tokviz")} on {date.today()}.</p>'
        f'<ul class="tv-summary">{points}</ul>{sections}</main>'
    )
    return standalone_page(title, body), [page for panel in panels for page in _pages(panel)]


def _pages(panel: Panel) -> list[Figure]:
    return in_pages(panel.chart, _ROWS_ON_A_PAGE) if panel.chart else []


def _section(panel: Panel) -> str:
    image = f'<img data-chart alt="Chart: {escape(panel.finding)}">' * len(_pages(panel))
    rows = panel.chart["layout"]["meta"]["rows"] if panel.chart else panel.html.count("<tr>")
    heading = f"<h2>{escape(panel.finding)}</h2>"
    caveats = "".join(f'<p class="tv-caution">{escape(line)}</p>' for line in panel.caveats)
    return (
        f'<section class="{"tv-long" * (rows > _ROWS_ON_A_PAGE)}">{heading}'
        f'<p class="tv-basis">{escape(panel.basis)}</p>{image}{panel.html}{caveats}</section>'
    )
