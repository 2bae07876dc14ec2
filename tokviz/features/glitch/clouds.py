"""The charts of all tokens. Points are sent once, and assets/glitch/cloud.js fills them in."""

import base64
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from tokviz._wording import joined, plural
from tokviz.features.glitch.categories import CATEGORIES, PADDING
from tokviz.features.glitch.phrases import (
    CATEGORY_NAMES,
    MEASURE_NAMES,
    figure,
    plain,
    unused_rows,
    weakness,
)
from tokviz.features.glitch.subject import CANDIDATES, Subject
from tokviz.features.glitch.survey import Measure, Ranking
from tokviz.render import charts
from tokviz.render.invisibles import as_plain_text
from tokviz.render.panel import Panel

_BINS = 80
_HOVERED_CHARS = 40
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
def points(subject: Subject) -> dict[str, Any]:
    def packed(values: Any, dtype: str) -> str:
        return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()

    return {
        "measures": {name: packed(each, "<f4") for name, each in subject.survey.measures.items()},
        "categories": packed(subject.survey.categories, "u1"),
        "texts": [
            charts.label(as_plain_text((text or "")[:_HOVERED_CHARS])) for text in subject.texts
        ],
    }


def _smallest(subject: Subject) -> str:
    return joined([plain(subject, token) for token in subject.survey.ranked("norm")[:3].tolist()])


def _scatter(
    subject: Subject, ranking: Ranking, token: int, across: Measure | Literal["id"], up: Measure
) -> charts.Figure:
    found = subject.survey
    names = {str(name): title for name, title in MEASURE_NAMES.items()} | {"id": "Token id"}

    def note(row: int, shift: int) -> charts.Figure:
        x = row if across == "id" else float(found.measures[across][row])
        span = [0, len(found)] if across == "id" else found.measures[across]
        is_right = x > (float(np.min(span)) + float(np.max(span))) / 2
        return {
            "x": x,
            "y": float(found.measures[up][row]),
            "text": charts.label(plain(subject, row)),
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

    others = [row for row in found.ranked("norm")[:1].tolist() if row != token]
    traces = [
        {"type": "scattergl", "mode": "markers", "name": name, "marker": marker}
        for name, marker in zip(_GROUPS, _MARKERS, strict=True)
    ]
    chart = charts.figure(
        traces,
        showlegend=True,
        dragmode="zoom",
        legend={"itemclick": "toggle", "itemsizing": "constant", "x": 0, "xanchor": "left"},
        xaxis={
            "title": {"text": names[across]},
            "fixedrange": False,
            "tickformat": ",~g" if across != "id" else ",d",
        },
        yaxis={"title": {"text": names[up]}, "fixedrange": False},
        annotations=[*(note(row, -50) for row in others), note(token, -24)],
        uirevision=f"{subject.title} {across} {up}",
    )
    candidates = found.ranked(ranking)[:CANDIDATES].tolist()
    chart["layout"]["meta"]["cloud"] = {"x": across, "y": up, "candidates": candidates}
    return chart


def _lesson(subject: Subject) -> tuple[str, str]:
    """What the norm is worth in this model, and why."""
    found, title = subject.survey, subject.title
    shared = len(np.intersect1d(found.ranked()[:CANDIDATES], found.ranked("norm")[:CANDIDATES]))
    verdict = (
        "the norm misleads" if 2 * shared < CANDIDATES else "the norm agrees with the indicator"
    )
    finding = f"In {title}, {verdict}: the smallest belong to {_smallest(subject)}"
    basis = "Its embeddings are tied, so every row is trained as an output, read or not."
    if not found.is_tied:
        finding = f"In {title}, the smallest norms mark the candidates: {_smallest(subject)}"
        basis = (
            "Its input rows are not tied to its outputs, so a row that is seldom read only "
            "shrinks. The norm is the indicator."
        )
    elif found.is_weak:
        finding = f"{title} has no sound indicator. Its smallest norms are {_smallest(subject)}"
    else:
        basis += (
            f" Unread rows drift one way, so the indicator is the angle to {unused_rows(found)}. "
            f"Its top {CANDIDATES} and the norm’s share {shared or 'none'}."
        )
    return finding, basis


def indicator_panel(subject: Subject, ranking: Ranking, token: int) -> Panel:
    found = subject.survey
    up = found.measure(ranking)
    if up == "norm":
        up = found.indicator if found.is_tied else "centroid"
    finding, basis = _lesson(subject)
    basis += " Here it is drawn against the distance to the centroid." * (not found.is_tied)
    chart = _scatter(subject, ranking, token, "norm", up)
    return Panel(finding, basis, chart, caveats=weakness(subject))


def by_id_panel(subject: Subject, ranking: Ranking, token: int) -> Panel:
    found = subject.survey
    ordinary = np.sort(found.ranked())
    tenth = max(1, len(ordinary) // 10)
    norms = found.measures["norm"][ordinary] if len(ordinary) else found.measures["norm"]
    finding = (
        f"The median norm is {figure(float(np.median(norms[:tenth])))} in the first tenth of "
        f"{subject.title}’s ids, and {figure(float(np.median(norms[-tenth:])))} in the last"
    )
    basis = "A later id is usually a rarer token. Drag to zoom, and double-click to go back."
    return Panel(finding, basis, _scatter(subject, ranking, token, "id", "norm"))


def histogram_panel(subject: Subject, ranking: Ranking, token: int) -> Panel:
    found = subject.survey
    norms, rows = found.measures["norm"], np.flatnonzero(found.categories != PADDING)
    edges = np.histogram_bin_edges(norms[rows].astype(float), _BINS)
    candidates = found.ranked(ranking)[:CANDIDATES]

    def bars(name: str, members: Any, colour: str) -> charts.Figure:
        places = np.clip(np.searchsorted(edges, norms[members], "right") - 1, 0, _BINS - 1)
        groups = [members[places == place] for place in range(_BINS)]
        return {
            "type": "bar",
            "name": name,
            "x": ((edges[:-1] + edges[1:]) / 2).tolist(),
            "y": [len(group) or None for group in groups],
            "marker": {"color": colour},
            "customdata": [int(group[0]) if len(group) else token for group in groups],
            "hovertext": [
                charts.tip(
                    f"{plural(len(group), 'token')} from {figure(low)} to {figure(high)}",
                    *(plain(subject, each) for each in group[:5].tolist()),
                )
                for group, low, high in zip(groups, edges, edges[1:], strict=False)
            ],
        }

    at = float(norms[token])
    chart = charts.figure(
        [bars("All tokens", rows, "@soft"), bars(_GROUPS[len(CATEGORIES)], candidates, "@series4")],
        barmode="overlay",
        bargap=0.08,
        barcornerradius=0,
        showlegend=True,
        xaxis={"title": {"text": MEASURE_NAMES["norm"]}},
        yaxis={
            "title": {"text": "Tokens, on a log scale"},
            "type": "log",
            "dtick": 1,
            "tickformat": ",d",
        },
        shapes=[charts.guide("x", at)],
        annotations=[
            {
                "x": at,
                "y": 1,
                "yref": "paper",
                "yanchor": "top",
                "showarrow": False,
                "bgcolor": "@paper",
                "text": charts.label(plain(subject, token)),
            }
        ],
    )
    return Panel(*_lesson(subject), chart, caveats=weakness(subject))
