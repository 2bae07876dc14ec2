"""Languages against tokenizers."""

import math
from collections.abc import Sequence
from statistics import fmean

from tokviz._wording import joined, plural, rounded, times
from tokviz.features.languages.phrases import evidence, spoken_times, standing
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.study import Scene
from tokviz.render import charts
from tokviz.render.panel import Panel
from tokviz.render.tables import Shown, table_html

# The scale is fixed, so that a colour means the same in every picture.
_DEAREST = 10
_STEPS = 6
_SCALE = [[0, "@heat0"], [0.3, "@heat1"], [0.65, "@heat2"], [1, "@heat3"]]


def averages(scene: Scene, tokenizers: Sequence[str]) -> dict[str, float]:
    """Only of tokenizers that represent every chosen language: or losing the dearest would pay."""
    found = {}
    for name in tokenizers:
        values = [scene.everyone(name)[code].usable for code in scene.codes[1:]]
        if values and all(values):
            found[name] = fmean(filter(None, values))
    return found


def _finding(scene: Scene, means: dict[str, float]) -> str:
    if len(scene.codes) < 2:
        return f"Choose a language to hold against {scene.reference.name}"
    if not means:
        return "No tokenizer here can represent all of these languages"

    def holders(value: float) -> str:
        return joined([scene.study.title_of(name) for name in means if means[name] == value])

    low, high = min(means.values()), max(means.values())
    subject = "The average premium" if len(scene.codes) > 2 else "The premium"
    if low == high:
        return f"{subject} is {spoken_times(low)} under {holders(low)}"
    return (
        f"{subject} runs from {times(low)} under {holders(low)} "
        f"to {times(high)} under {holders(high)}"
    )


def heat_panel(scene: Scene, tokenizers: Sequence[str]) -> Panel:
    means = averages(scene, tokenizers)
    names = sorted(tokenizers, key=lambda name: means.get(name, math.inf))
    titles = [scene.study.title_of(name) for name in names]
    grid = [[scene.everyone(name)[code] for name in names] for code in scene.codes]
    grid.sort(key=lambda row: -fmean([each.usable for each in row if each.usable] or [0]))

    def shade(value: float | None) -> float | None:
        return math.log(value) if value else None

    last = [means.get(name) for name in names]
    ticks = charts.log_ticks(1, _DEAREST)
    cells = {
        "type": "heatmap",
        "z": [[shade(each.usable) for each in row] for row in grid] + [[*map(shade, last)]],
        "text": [[*map(_cell_text, row)] for row in grid]
        + [[f"<b>{rounded(mean, 2)}</b>" if mean else "–" for mean in last]],
        "texttemplate": "%{text}",
        "textfont": {"size": 13, "color": "@ink"},
        "hovertext": [
            [
                charts.tip(
                    f"{each.language.name} under {title}",
                    standing(each),
                    plural(each.tokens, "token"),
                )
                for each, title in zip(row, titles, strict=True)
            ]
            for row in grid
        ]
        + [
            [
                charts.tip(title, times(mean) if mean else "No average: it lacks a language")
                for mean, title in zip(last, titles, strict=True)
            ]
        ],
        "colorscale": _SCALE,
        "zmin": 0,
        "zmax": math.log(_DEAREST),
        "xgap": 2,
        "ygap": 2,
        "colorbar": {
            "tickvals": [math.log(tick) for tick in ticks],
            "ticktext": [f"{tick:g}×" for tick in ticks],
            "thickness": 10,
            "outlinewidth": 0,
            "lenmode": "pixels",
            "len": 200,
            "y": 1,
            "yanchor": "top",
        },
    }
    rows = [row[0].language.name for row in grid] + ["Average"]
    chart = charts.figure(
        [cells],
        rows=len(rows),
        xaxis={
            "side": "top",
            "tickvals": list(range(len(names))),
            "ticktext": [_wrapped(title) for title in titles],
            "tickangle": 0,
            "tickfont": {"color": "@ink", "size": 12},
            "showgrid": False,
        },
        yaxis=charts.rows_axis(rows, len(grid)),
    )
    chart["layout"]["meta"] |= {
        "leastWidth": 220 + 56 * len(names),
        "mostWidth": 260 + 130 * len(names),
    }
    basis = (
        f"Each against its own count of {scene.reference.name}, over {evidence(scene)}. "
        "* Over 1% of the text is lost. ✕ Over 10%: the tokenizer cannot represent the language."
    )
    table = _table(titles, grid, last) if len(grid) > charts.ROWS_ON_A_SCREEN else ""
    return Panel(_finding(scene, means), basis, chart, in_place_of_chart=table)


def _table(titles: list[str], grid: list[list[Premium]], means: list[float | None]) -> str:
    """Plotly takes seconds over thousands of labelled cells, and its headings scroll away."""

    def cell(text: str, value: float | None) -> Shown:
        heat = min(max(math.log(value, _DEAREST), 0), 1) if value else None
        return Shown(text, "" if heat is None else f"tv-heat-{round(heat * _STEPS)}")

    rows: list[list[str | Shown]] = [
        [row[0].language.name, *(cell(_cell_text(each), each.usable) for each in row)]
        for row in grid
    ]
    rows.append(["Average", *(cell(rounded(mean, 2) if mean else "–", mean) for mean in means)])
    headings = {"Language": "", **dict.fromkeys(_distinct(titles), "")}
    return f'<div class="tv-heat">{table_html(headings, rows, foot=True)}</div>'


def _distinct(titles: list[str]) -> list[str]:
    return [title + "′" * titles[:n].count(title) for n, title in enumerate(titles)]


def _cell_text(premium: Premium) -> str:
    if premium.usable is None:
        return "✕" if premium.is_unable else "–"
    return rounded(premium.usable, 2 if premium.usable < 10 else 1) + "*" * premium.is_flagged


def _wrapped(title: str) -> str:
    words = title.replace("XLM-", "XLM- ").replace("Multilingual", "Multi- lingual").split()
    lines = words if len(title) > 8 else [title]
    return "<br>".join(
        charts.label(line if len(line) < 11 else f"…{line[-9:]}") for line in lines[:3]
    )
