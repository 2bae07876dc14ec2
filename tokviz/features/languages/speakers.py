"""Premium against the number of speakers."""

import math
from statistics import median

from tokviz._wording import plural, roughly
from tokviz.features.languages.phrases import evidence, spoken_times, standing
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.study import Scene
from tokviz.render import charts
from tokviz.render.panel import Panel

_DEAR = 2
_MOST_LABELS = 30
# In pixels, at about the size that the chart is drawn.
_PLOT_WIDTH, _PLOT_HEIGHT, _LETTER, _LINE, _DOT = 1_000, 380, 6, 13, 6
_PLACES = {
    "middle right": (1, 0),
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
    "top left": (-1, 1),
}

_Box = tuple[float, float, float, float]
"""Its middle, half its width, and half its height."""


def speakers_panel(scene: Scene, tokenizer: str) -> Panel:
    everyone = list(scene.everyone(tokenizer).values())
    points = [each for each in everyone if each.usable and each.language.speakers]
    others = [each for each in points if not scene.is_reference(each)]
    title = scene.study.title_of(tokenizer)
    unplaced = sum(not each.language.speakers for each in everyone)
    unusable = len(everyone) - len(points) - unplaced
    left_out = [f"{plural(unplaced, 'language')} with no speaker count"] * bool(unplaced)
    left_out += [f"{plural(unusable, 'language')} with no usable premium"] * bool(unusable)
    caveats = [f"Not drawn: {' and '.join(left_out)}."] * bool(left_out)
    basis = f"Over {evidence(scene)}. Speakers are CLDR’s estimates, second languages included."
    if not others:
        return Panel(
            f"No language here has both a premium under {title} and a speaker count",
            basis,
            caveats=caveats,
        )
    values = [each.usable for each in everyone if each.usable and not scene.is_reference(each)]
    dear, middle = sum(value >= _DEAR for value in values), spoken_times(median(values))
    finding = (
        f"Under {title}, {dear} of {len(values)} languages take{'s' * (dear == 1)} at least twice "
        f"the tokens of {scene.reference.name}; the median is {middle}"
        if len(values) > 1
        else f"Under {title}, {others[0].language.name} has a premium of {middle}"
    )
    return Panel(finding, basis, _scatter(scene, points), caveats=caveats)


def _scatter(scene: Scene, points: list[Premium]) -> charts.Figure:
    values = [each.usable or 1 for each in points]
    counts = [each.language.speakers or 1 for each in points]
    across = [math.log10(min(counts)) - 0.2, math.log10(max(counts)) + 0.65]
    up = [math.log10(min(values)) - 0.07, math.log10(max(values)) + 0.07]
    chosen = [each for each in points if each.language.code in scene.codes]
    # The dearest and the most spoken get their labels first.
    dearest, largest = sorted(values, reverse=True), sorted(counts, reverse=True)
    chosen.sort(
        key=lambda e: min(dearest.index(e.usable or 1), largest.index(e.language.speakers or 1))
    )
    rest = [each for each in points if each.language.code not in scene.codes]

    def dots(group: list[Premium], name: str, **marker: object) -> charts.Figure:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [each.language.speakers for each in group],
            "y": [each.usable for each in group],
            "marker": {
                "symbol": ["diamond" if e.is_flagged else "circle" for e in group],
                **marker,
            },
            "hovertext": [
                charts.tip(
                    e.language.name, standing(e), f"{roughly(e.language.speakers or 0)} speakers"
                )
                for e in group
            ],
        }

    places = _label_places(chosen, across, up)
    named = dots(chosen, "Chosen", color="@accent", size=11) | {
        "mode": "markers+text",
        "text": [
            charts.label(e.language.name) if p else "" for e, p in zip(chosen, places, strict=True)
        ],
        "textposition": [place or "top center" for place in places],
        "textfont": {"color": "@ink", "size": 12},
        "cliponaxis": False,
    }
    ticks = charts.log_ticks(10 ** up[0], 10 ** up[1])
    powers = [
        10**power for power in range(math.ceil(across[0]), math.floor(across[1]) + 1)
    ] or counts[:1]
    return charts.figure(
        [dots(rest, "Others", color="@neutral", size=8, opacity=0.7), named],
        showlegend=bool(rest),
        xaxis={
            "type": "log",
            "range": across,
            "title": {"text": "Speakers"},
            "tickvals": powers,
            "ticktext": [*map(roughly, powers)],
        },
        yaxis={
            "type": "log",
            "range": up,
            "title": {"text": charts.label(f"Tokens against {scene.reference.name}")},
            "tickvals": ticks,
            "ticktext": [f"{tick:g}×" for tick in ticks],
        },
    )


def _label_places(points: list[Premium], across: list[float], up: list[float]) -> list[str | None]:
    """The first side of each dot that is clear of the other dots and labels, if any is."""
    dots: list[_Box] = [
        (
            math.log10(each.language.speakers or 1) / (across[1] - across[0]) * _PLOT_WIDTH,
            math.log10(each.usable or 1) / (up[1] - up[0]) * _PLOT_HEIGHT,
            _DOT,
            _DOT,
        )
        for each in points
    ]
    taken = list(dots)
    places: list[str | None] = []
    for each, (x, y, _, _) in zip(points, dots, strict=True):
        wide, high = len(each.language.name) * _LETTER / 2, _LINE / 2
        boxes = {
            place: (x + right * (wide + _DOT + 1), y + above * (high + _DOT + 1), wide, high)
            for place, (right, above) in _PLACES.items()
        }
        clear = (place for place, box in boxes.items() if not any(_touch(box, t) for t in taken))
        found = next(clear, None) if len(taken) - len(dots) < _MOST_LABELS else None
        taken += [boxes[found]] if found else []
        places.append(found)
    return places


def _touch(a: _Box, b: _Box) -> bool:
    return abs(a[0] - b[0]) < a[2] + b[2] and abs(a[1] - b[1]) < a[3] + b[3]
