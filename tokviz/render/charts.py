"""Builds Plotly figures as plain data, to which assets/shared/chart.js gives one style.

A colour is a name such as "@accent", which the browser resolves for its theme or for print.
"""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

Figure = dict[str, Any]

_ROW_PIXELS = 23
_AXIS_PIXELS = 56
ROWS_ON_A_SCREEN = 20


def label(text: str) -> str:
    """Escapes a text, since Plotly reads tags in its labels."""
    return escape(text, quote=False)


def tip(*lines: str) -> str:
    """Makes hover text, with the first line in bold."""
    first, *rest = map(label, filter(None, lines))
    return "<br>".join([f"<b>{first}</b>", *rest])


def figure(
    traces: Sequence[Figure], *, rows: Sequence[str] = (), bold: int | None = None, **layout: Any
) -> Figure:
    """With `rows`, the chart is made tall enough for those names, and scrolls if it must."""
    data = [{"hoverinfo": "text" if "hovertext" in each else "skip", **each} for each in traces]
    data = [each | {"name": label(each["name"])} if "name" in each else each for each in data]
    if rows:
        layout["yaxis"] = _rows_axis(rows, bold)
    # A tall chart has its axis on top, where it is seen without scrolling.
    if len(rows) > ROWS_ON_A_SCREEN:
        layout["xaxis"] = {**layout["xaxis"], "side": "top"}
        layout["legend"] = {"x": 0, "xanchor": "right"}
    least = len(rows) * _ROW_PIXELS + _AXIS_PIXELS if rows else 0
    meta = {"rows": len(rows), "leastHeight": least, **layout.get("meta", {})}
    return {"data": data, "layout": {**layout, "meta": meta}}


def in_pages(chart: Figure, most_rows: int) -> list[Figure]:
    """Cuts a tall chart into several on one scale, each with its own axes."""
    layout, rows = chart["layout"], chart["layout"]["meta"]["rows"]
    if rows <= most_rows:
        return [chart]
    step = math.ceil(rows / math.ceil(rows / most_rows))
    pages = []
    for first in range(0, rows, step):
        count = min(step, rows - first)
        meta = {**layout["meta"], "rows": count, "leastHeight": count * _ROW_PIXELS + _AXIS_PIXELS}
        yaxis = {**layout["yaxis"], "range": [first + count - 0.5, first - 0.5]}
        pages.append({**chart, "layout": {**layout, "meta": meta, "yaxis": yaxis}})
    return pages


def _rows_axis(names: Sequence[str], bold: int | None) -> Figure:
    """Numbers the rows from the top, as Plotly would merge equal names and read some as dates."""
    texts = [f"<b>{label(n)}</b>" if row == bold else label(n) for row, n in enumerate(names)]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": texts,
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
        "tickfont": {"color": "@ink", "size": 14},
    }


def axis(title: str, **more: Any) -> Figure:
    return {"title": {"text": label(title)}, **more}


def value_axis(title: str, top: float, **more: Any) -> Figure:
    """The axis runs from zero to past `top`, which leaves room for the longest bar's label."""
    return axis(title, range=[0, (top or 1) * 1.2], **more)


def log_ticks(low: float, high: float) -> list[float]:
    steps = (1, 1.5, 2, 3, 5) if high / low < 40 else (1, 3)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    return [t for power in powers for step in steps if low <= (t := step * 10**power) <= high]


def scatter(x: Iterable[Any], y: Iterable[Any], mode: str = "markers", **more: Any) -> Figure:
    return {"type": "scatter", "mode": mode, "x": list(x), "y": list(y), **more}


def columns(
    x: Iterable[Any], y: Iterable[Any], colours: Sequence[str] | str, **more: Any
) -> Figure:
    return {"type": "bar", "x": list(x), "y": list(y), "marker": {"color": colours}, **more}


def bars(lengths: Sequence[float | None], colours: Sequence[str] | str, **more: Any) -> Figure:
    """A horizontal bar for each row."""
    return columns(lengths, range(len(lengths)), colours, orientation="h", **more)


def end_labels(
    ends: Sequence[float], texts: Sequence[str], colours: Sequence[str] | str = "@ink"
) -> Figure:
    """Puts a text after each row's bar."""
    return scatter(
        ends,
        range(len(ends)),
        "text",
        text=[f"\u2002{label(text)}" for text in texts],
        textposition="middle right",
        textfont={"color": colours},
        cliponaxis=False,
        showlegend=False,
    )


def guide(name: str, at: float, **more: Any) -> Figure:
    """Draws a dotted line across the whole plot, at the value `at` of the axis with this `name`."""
    other = "y" if name == "x" else "x"
    ends = {f"{name}0": at, f"{name}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return {"type": "line", **ends, "line": {"color": "@muted", "width": 1, "dash": "dot"}, **more}
