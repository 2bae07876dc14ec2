"""From a surveyed model to the charts of all its tokens.

The points are sent only once, and assets/glitch/cloud.js puts them in the scatter charts.
"""

import base64
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from tokviz._wording import joined, plural
from tokviz.features.glitch.model import MEASURE_NAMES, SurveyedModel, figure, plain, weakness
from tokviz.features.glitch.survey import CANDIDATES, CATEGORY_NAMES, PADDING, Measure, Ranking
from tokviz.render import charts
from tokviz.render.invisibles import as_plain_text
from tokviz.render.panel import Panel

_BINS = 80
_HOVERED_CHARS = 40
_UNUSED = {
    "bytes": "bytes that UTF-8 never has",
    "slots": "unused slots",
    "padding": "padding rows",
}
_GROUPS = [*CATEGORY_NAMES.values(), f"Top {CANDIDATES} candidates"]
_MARKERS = [
    {"color": "@soft", "size": 3, "opacity": 0.6},
    {"color": "@series2", "size": 6, "symbol": "square"},
    {"color": "@series0", "size": 6, "symbol": "triangle-up"},
    {"color": "@series3", "size": 6, "symbol": "x"},
    {"color": "@ink", "size": 7, "symbol": "star"},
    {"color": "@muted", "size": 6, "symbol": "cross"},
    {"color": "@series4", "size": 7, "symbol": "diamond"},
]


@lru_cache(maxsize=4)
def points(model: SurveyedModel) -> dict[str, Any]:
    def packed(values: Any, dtype: str) -> str:
        return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()

    return {
        "measures": {name: packed(each, "<f4") for name, each in model.survey.measures.items()},
        "categories": packed(model.survey.categories, "u1"),
        "texts": [
            charts.label(as_plain_text((text or "")[:_HOVERED_CHARS])) for text in model.texts
        ],
    }


def _smallest(model: SurveyedModel) -> str:
    return joined([plain(model, token) for token in model.survey.ranked("norm")[:3].tolist()])


def _scatter(
    model: SurveyedModel, ranking: Ranking, token: int, across: Measure | Literal["id"], up: Measure
) -> charts.Figure:
    survey = model.survey
    names = {str(name): title for name, title in MEASURE_NAMES.items()} | {"id": "Token id"}

    def note(row: int, shift: int) -> charts.Figure:
        x = row if across == "id" else float(survey.measures[across][row])
        span = [0, len(survey)] if across == "id" else survey.measures[across]
        is_right = x > (float(np.min(span)) + float(np.max(span))) / 2
        return {
            "x": x,
            "y": float(survey.measures[up][row]),
            "text": charts.label(plain(model, row)),
            "ax": -40 if is_right else 40,
            "ay": shift,
            "xanchor": "right" if is_right else "left",
            "arrowhead": 6 if row == token else 0,
            "arrowwidth": 1.2,
            "arrowcolor": "@ink",
            "bgcolor": "@paper",
            "bordercolor": "@ink" if row == token else "@neutral",
            "borderpad": 2,
        }

    others = [row for row in survey.ranked("norm")[:1].tolist() if row != token]
    traces = [
        {"type": "scattergl", "mode": "markers", "name": name, "marker": marker}
        for name, marker in zip(_GROUPS, _MARKERS, strict=True)
    ]
    candidates = survey.ranked(ranking)[:CANDIDATES].tolist()
    tick_format = ",d" if across == "id" else ",~g"
    return charts.figure(
        traces,
        showlegend=True,
        dragmode="zoom",
        legend={"itemclick": "toggle", "itemsizing": "constant", "x": 0, "xanchor": "left"},
        xaxis=charts.axis(names[across], fixedrange=False, tickformat=tick_format),
        yaxis=charts.axis(names[up], fixedrange=False),
        annotations=[*(note(row, -50) for row in others), note(token, -24)],
        uirevision=f"{model.title} {across} {up}",
        meta={"cloud": {"x": across, "y": up, "candidates": candidates}},
    )


def _norm_finding(model: SurveyedModel) -> tuple[str, str]:
    """A finding on what the norm is worth in this model, and its basis."""
    survey, title = model.survey, model.title
    shared = len(np.intersect1d(survey.ranked()[:CANDIDATES], survey.ranked("norm")[:CANDIDATES]))
    verdict = (
        "the norm misleads" if 2 * shared < CANDIDATES else "the norm agrees with the indicator"
    )
    finding = f"In {title}, {verdict}: the smallest belong to {_smallest(model)}"
    basis = "Its embeddings are tied, so every row is trained as an output, read or not."
    if not survey.is_tied:
        finding = f"In {title}, the smallest norms mark the candidates: {_smallest(model)}"
        basis = (
            "Its input rows are not tied to its outputs, so a row that is seldom read only "
            "shrinks. The norm is the indicator."
        )
    elif survey.is_weak:
        finding = f"{title} has no sound indicator. Its smallest norms are {_smallest(model)}"
    else:
        unused = joined([f"{len(rows):,} {_UNUSED[kind]}" for kind, rows in survey.unused.items()])
        basis += (
            f" Unread rows drift one way, so the indicator is the angle to {unused}. "
            f"Its top {CANDIDATES} and the norm’s share {shared or 'none'}."
        )
    return finding, basis


def indicator_panel(model: SurveyedModel, ranking: Ranking, token: int) -> Panel:
    survey = model.survey
    up = survey.measure(ranking)
    if up == "norm":
        up = survey.indicator if survey.is_tied else "centroid"
    finding, basis = _norm_finding(model)
    if not survey.is_tied:
        basis += " Here it is drawn against the distance to the centroid."
    chart = _scatter(model, ranking, token, "norm", up)
    return Panel(finding, basis, chart, caveats=weakness(model))


def by_id_panel(model: SurveyedModel, ranking: Ranking, token: int) -> Panel:
    survey = model.survey
    ordinary = np.sort(survey.ranked())
    tenth = max(1, len(ordinary) // 10)
    norms = survey.measures["norm"][ordinary] if len(ordinary) else survey.measures["norm"]
    finding = (
        f"The median norm is {figure(float(np.median(norms[:tenth])))} in the first tenth of "
        f"{model.title}’s ids, and {figure(float(np.median(norms[-tenth:])))} in the last"
    )
    basis = "A later id is usually a rarer token. Drag to zoom, and double-click to go back."
    return Panel(finding, basis, _scatter(model, ranking, token, "id", "norm"))


def histogram_panel(model: SurveyedModel, ranking: Ranking, token: int) -> Panel:
    survey = model.survey
    norms, rows = survey.measures["norm"], np.flatnonzero(survey.categories != PADDING)
    edges = np.histogram_bin_edges(norms[rows].astype(float), _BINS)
    candidates = survey.ranked(ranking)[:CANDIDATES]

    def bars(name: str, members: Any, colour: str) -> charts.Figure:
        places = np.clip(np.searchsorted(edges, norms[members], "right") - 1, 0, _BINS - 1)
        groups = [members[places == place] for place in range(_BINS)]
        heights = [len(group) or None for group in groups]
        firsts = [int(group[0]) if len(group) else token for group in groups]
        tips = [
            charts.tip(
                f"{plural(len(group), 'token')} from {figure(low)} to {figure(high)}",
                *(plain(model, each) for each in group[:5].tolist()),
            )
            for group, low, high in zip(groups, edges, edges[1:], strict=False)
        ]
        middles = ((edges[:-1] + edges[1:]) / 2).tolist()
        return charts.columns(
            middles, heights, colour, name=name, customdata=firsts, hovertext=tips
        )

    at = float(norms[token])
    chart = charts.figure(
        [bars("All tokens", rows, "@soft"), bars(_GROUPS[-1], candidates, "@series4")],
        barmode="overlay",
        bargap=0.08,
        barcornerradius=0,
        showlegend=True,
        xaxis=charts.axis(MEASURE_NAMES["norm"]),
        yaxis=charts.axis("Tokens, on a log scale", type="log", dtick=1, tickformat=",d"),
        shapes=[charts.guide("x", at)],
        annotations=[
            {
                "x": at,
                "y": 1,
                "yref": "paper",
                "yanchor": "top",
                "showarrow": False,
                "bgcolor": "@paper",
                "text": charts.label(plain(model, token)),
            }
        ],
    )
    return Panel(*_norm_finding(model), chart, caveats=weakness(model))
