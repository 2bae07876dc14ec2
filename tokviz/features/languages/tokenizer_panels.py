"""From the premiums under several tokenizers to the Heat map and Generations panels."""

import math
import re
from collections.abc import Sequence
from statistics import fmean
from textwrap import wrap

from tokviz._wording import joined, listing, more_or_fewer, plural, rounded, times
from tokviz.features.languages.study import Premium, Selection, spoken_times
from tokviz.render import charts
from tokviz.render.panel import Panel
from tokviz.render.tables import Shown, table_html

# The heat map's scale is fixed, so that a colour means the same in every picture.
_DEAREST = 10
_STEPS = 6
# More level headings than this do not fit a screen 1,366 pixels wide, so they are slanted.
_LEVEL_HEADINGS = 18
_SLANTED_CHARS = 18
_SCALE = [[0, "@heat0"], [0.3, "@heat1"], [0.65, "@heat2"], [1, "@heat3"]]


def averages(selection: Selection, tokenizers: Sequence[str]) -> dict[str, float]:
    """A tokenizer that loses a language gets no average, since the loss would make it look good."""
    found = {}
    for name in tokenizers:
        values = [selection.premiums(name)[code].usable for code in selection.codes[1:]]
        if values and all(values):
            found[name] = fmean(filter(None, values))
    return found


def _heat_finding(selection: Selection, means: dict[str, float]) -> str:
    if len(selection.codes) < 2:
        return f"Choose a language to hold against {selection.reference.name}"
    if not means:
        return "No tokenizer here can represent all of these languages"

    def holders(value: float) -> str:
        return joined([selection.study.title_of(name) for name in means if means[name] == value])

    low, high = min(means.values()), max(means.values())
    subject = "The average premium" if len(selection.codes) > 2 else "The premium"
    if low == high:
        return f"{subject} is {spoken_times(low)} under {holders(low)}"
    return (
        f"{subject} runs from {times(low)} under {holders(low)} "
        f"to {times(high)} under {holders(high)}"
    )


def heat_panel(selection: Selection, tokenizers: Sequence[str]) -> Panel:
    means = averages(selection, tokenizers)
    names = sorted(tokenizers, key=lambda name: means.get(name, math.inf))
    titles = [selection.study.title_of(name) for name in names]
    grid = [[selection.premiums(name)[code] for name in names] for code in selection.codes]
    grid.sort(key=lambda row: -fmean([each.usable for each in row if each.usable] or [0]))

    def shade(value: float | None) -> float | None:
        return math.log(value) if value else None

    def tip(each: Premium, title: str) -> str:
        subject = f"{each.language.name} under {title}"
        return charts.tip(subject, each.standing, plural(each.tokens, "token"))

    last = [means.get(name) for name in names]
    last_tips = [times(mean) if mean else "No average: it lacks a language" for mean in last]
    ticks, is_crowded = charts.log_ticks(1, _DEAREST), len(names) > _LEVEL_HEADINGS
    cells = {
        "type": "heatmap",
        "z": [[shade(each.usable) for each in row] for row in grid] + [[*map(shade, last)]],
        "text": [[*map(_cell_text, row)] for row in grid]
        + [[f"<b>{rounded(mean, 2)}</b>" if mean else "–" for mean in last]],
        "texttemplate": "%{text}",
        "textfont": {"size": 13, "color": "@ink"},
        "hovertext": [[*map(tip, row, titles)] for row in grid]
        + [[*map(charts.tip, titles, last_tips)]],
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
    chart = charts.figure(
        [cells],
        rows=[row[0].language.name for row in grid] + ["Average"],
        bold=len(grid),
        xaxis={
            "side": "top",
            "tickvals": list(range(len(names))),
            "ticktext": [*map(_slanted if is_crowded else _wrapped, titles)],
            "tickangle": -35 if is_crowded else 0,
            "tickfont": {"color": "@ink", "size": 12},
            "showgrid": False,
        },
        meta={
            "leastWidth": 220 + (42 if is_crowded else 56) * len(names),
            "mostWidth": 260 + 130 * len(names),
        },
    )
    basis = (
        f"Each against its own count of {selection.reference.name}, over {selection.evidence()}. "
        "* Over 1% of the text is lost. ✕ Over 10%: the tokenizer cannot represent the language."
    )
    table = _heat_table(titles, grid, last) if len(grid) > charts.ROWS_ON_A_SCREEN else ""
    return Panel(_heat_finding(selection, means), basis, chart, in_place_of_chart=table)


def _heat_table(titles: list[str], grid: list[list[Premium]], means: list[float | None]) -> str:
    """Plotly takes seconds over thousands of labelled cells, and its headings scroll away."""

    def cell(text: str, value: float | None) -> Shown:
        heat = min(max(math.log(value, _DEAREST), 0), 1) if value else None
        return Shown(text, "" if heat is None else f"tv-heat-{round(heat * _STEPS)}")

    rows: list[list[str | Shown]] = [
        [row[0].language.name, *(cell(_cell_text(each), each.usable) for each in row)]
        for row in grid
    ]
    rows.append(["Average", *(cell(rounded(mean, 2) if mean else "–", mean) for mean in means)])
    # These two words are wider than a column, and would break before their last letters.
    titles = [re.sub("Multi(?=lingual)|Deep(?=Seek)", "\\g<0>\N{SOFT HYPHEN}", t) for t in titles]
    distinct = [title + "′" * titles[:n].count(title) for n, title in enumerate(titles)]
    headings = dict.fromkeys(["Language", *distinct], "")
    return f'<div class="tv-heat">{table_html(headings, rows, foot=True)}</div>'


def _cell_text(premium: Premium) -> str:
    if premium.usable is None:
        return "✕" if premium.is_unable else "–"
    figure = rounded(premium.usable, 2 if premium.usable < 10 else 1)
    return f"{figure}*" if premium.is_flagged else figure


def _slanted(title: str) -> str:
    fits = len(title) <= _SLANTED_CHARS
    return charts.label(title if fits else f"…{title[1 - _SLANTED_CHARS :]}")


def _wrapped(title: str) -> str:
    spaced = title.replace("XLM-", "XLM- ").replace("Multilingual", "Multi- lingual")
    lines = wrap(spaced, 8, break_long_words=False, break_on_hyphens=False)
    return "<br>".join(
        charts.label(line if len(line) < 11 else f"…{line[-9:]}") for line in lines[:3]
    )


def _token_change(old: Premium, new: Premium) -> str:
    is_same = new.tokens == old.tokens
    return "the same tokens" if is_same else f"{more_or_fewer(new.tokens, old.tokens)} tokens"


def generations_panel(selection: Selection, before: str, after: str) -> Panel:
    titles = [selection.study.title_of(name) for name in (before, after)]
    every = [
        (old, selection.premiums(after)[old.language.code])
        for old in selection.ranked(before, intervals=False)
    ]
    pairs = [(old, new) for old, new in every if old.usable and new.usable]
    lacking = [old.language.name for old, new in every if not (old.usable and new.usable)]
    left_out = f"Left out, because one of the two cannot represent them: {listing(lacking, 8)}."
    caveats = [left_out] if lacking else []
    others = [(old, new) for old, new in pairs if not selection.is_reference(old)]
    basis = f"Premiums against {selection.reference.name}, over {selection.evidence()}."
    if not others:
        finding = f"No chosen language can be compared under both {titles[0]} and {titles[1]}"
        return Panel(finding, basis, caveats=caveats)
    if (base := selection.premiums(before)[selection.reference.code]).tokens:
        change = _token_change(base, selection.premiums(after)[selection.reference.code])
        basis += (
            f" {selection.reference.name} itself takes {change}, and each premium is against that."
        )
    was, now = (fmean(pair[side].usable or 0 for pair in others) for side in (0, 1))
    subject = (
        f"the average premium of {plural(len(others), 'language')}"
        if len(others) > 1
        else f"the premium of {others[0][0].language.name}"
    )
    move = f"{'falls' if now < was else 'rises'} from {times(was)} to {times(now)}"
    move = f"stays at {times(now)}" if times(was) == times(now) else move
    finding = f"From {titles[0]} to {titles[1]}, {subject} {move}"
    return Panel(finding, basis, _dumbbells(selection, pairs, titles), caveats=caveats)


def _dumbbells(
    selection: Selection, pairs: list[tuple[Premium, Premium]], titles: list[str]
) -> charts.Figure:
    rows = list(range(len(pairs)))
    tips = [
        charts.tip(
            old.language.name, f"{titles[0]}: {old.standing}", f"{titles[1]}: {new.standing}"
        )
        for old, new in pairs
    ]
    links = charts.scatter(
        [value for old, new in pairs for value in (old.usable, new.usable, None)],
        [value for row in rows for value in (row, row, None)],
        "lines",
        line={"color": "@soft", "width": 4},
        showlegend=False,
    )
    looks = [
        {"size": 12, "color": "@paper", "line": {"color": "@muted", "width": 2}},
        {"size": 12, "color": "@accent", "line": {"width": 0}},
    ]
    dots = [
        charts.scatter([each.usable for each in side], rows, name=name, marker=look, hovertext=tips)
        for side, name, look in zip(zip(*pairs, strict=True), titles, looks, strict=True)
    ]
    ends = [max(old.usable or 0, new.usable or 0) for old, new in pairs]
    texts = [
        f"\u2002{times(old.usable or 0)} → {times(new.usable or 0)}, {_token_change(old, new)}"
        + (" (over 1% lost)" if old.is_flagged or new.is_flagged else "")
        for old, new in pairs
    ]
    return charts.figure(
        [links, *dots, charts.end_labels(ends, texts)],
        rows=[old.language.name for old, _ in pairs],
        showlegend=True,
        xaxis=charts.value_axis(
            f"Tokens against {selection.reference.name}", max(ends) * 1.2, ticksuffix="×"
        ),
        shapes=[charts.guide("x", 1, layer="below")],
    )
