"""How premiums change from one tokenizer to another."""

from statistics import fmean

from tokviz._wording import listing, percent, plural, times
from tokviz.features.languages.phrases import evidence, standing
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.study import Scene
from tokviz.render import charts
from tokviz.render.panel import Panel


def token_change(old: Premium, new: Premium) -> str:
    change = new.tokens / old.tokens - 1
    return (
        f"{percent(abs(change))} {'more' if change > 0 else 'fewer'} tokens"
        if change
        else "the same tokens"
    )


def generations_panel(scene: Scene, before: str, after: str) -> Panel:
    titles = [scene.study.title_of(name) for name in (before, after)]
    every = [
        (old, scene.everyone(after)[old.language.code])
        for old in scene.ranked(before, intervals=False)
    ]
    pairs = [(old, new) for old, new in every if old.usable and new.usable]
    lacking = [old.language.name for old, new in every if not (old.usable and new.usable)]
    caveats = [f"Left out, because one of the two cannot represent them: {listing(lacking, 8)}."]
    others = [(old, new) for old, new in pairs if not scene.is_reference(old)]
    basis = f"Premiums against {scene.reference.name}, over {evidence(scene)}."
    if not others:
        finding = f"No chosen language can be compared under both {titles[0]} and {titles[1]}"
        return Panel(finding, basis, caveats=caveats * bool(lacking))
    if (base := scene.everyone(before)[scene.reference.code]).tokens:
        change = token_change(base, scene.everyone(after)[scene.reference.code])
        basis += f" {scene.reference.name} itself takes {change}, and each premium is against that."
    was, now = (fmean(pair[side].usable or 0 for pair in others) for side in (0, 1))
    subject = (
        f"the average premium of {plural(len(others), 'language')}"
        if len(others) > 1
        else f"the premium of {others[0][0].language.name}"
    )
    move = f"{'falls' if now < was else 'rises'} from {times(was)} to {times(now)}"
    move = f"stays at {times(now)}" if times(was) == times(now) else move
    finding = f"From {titles[0]} to {titles[1]}, {subject} {move}"
    return Panel(finding, basis, _dumbbells(scene, pairs, titles), caveats=caveats * bool(lacking))


def _dumbbells(
    scene: Scene, pairs: list[tuple[Premium, Premium]], titles: list[str]
) -> charts.Figure:
    rows = list(range(len(pairs)))
    tips = [
        charts.tip(
            old.language.name, f"{titles[0]}: {standing(old)}", f"{titles[1]}: {standing(new)}"
        )
        for old, new in pairs
    ]
    links = {
        "type": "scatter",
        "mode": "lines",
        "x": [value for old, new in pairs for value in (old.usable, new.usable, None)],
        "y": [value for row in rows for value in (row, row, None)],
        "line": {"color": "@soft", "width": 4},
        "showlegend": False,
    }
    looks = [
        {"color": "@paper", "line": {"color": "@muted", "width": 2}},
        {"color": "@accent", "line": {"width": 0}},
    ]
    dots = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": charts.label(titles[side]),
            "x": [pair[side].usable for pair in pairs],
            "y": rows,
            "marker": {"size": 12, **looks[side]},
            "hovertext": tips,
        }
        for side in (0, 1)
    ]
    ends = [max(old.usable or 0, new.usable or 0) for old, new in pairs]
    texts = [
        f"\u2002{times(old.usable or 0)} → {times(new.usable or 0)}, {token_change(old, new)}"
        + " (over 1% lost)" * (old.is_flagged or new.is_flagged)
        for old, new in pairs
    ]
    return charts.figure(
        [links, *dots, charts.end_labels(ends, texts)],
        rows=len(pairs),
        showlegend=True,
        xaxis=charts.value_axis(
            f"Tokens against {scene.reference.name}", max(ends) * 1.2, ticksuffix="×"
        ),
        yaxis=charts.rows_axis([old.language.name for old, _ in pairs]),
        shapes=[{**charts.guide("x", 1), "layer": "below"}],
    )
