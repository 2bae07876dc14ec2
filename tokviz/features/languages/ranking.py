"""The premiums under one tokenizer: the headline, the bars, the table, and one language's facts."""

from html import escape

from tokviz._wording import listing, percent, plural, roughly, rounded, times
from tokviz.features.languages.phrases import (
    evidence,
    interval,
    spoken_times,
    standing,
    why_unusable,
)
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.study import Scene
from tokviz.render import charts
from tokviz.render.panel import Panel
from tokviz.render.tables import Shown, table_html

_GLOSS = (
    "A fragment is a token that holds only part of a character. Lost text is unknown or removed."
)
_HEADINGS = {
    "Language": "",
    "Premium": "Its tokens divided by the reference language’s, over the same sentences",
    "95% interval": "From a paired bootstrap over the sentences",
    "Tokens": "In the sentences that it shares with the reference",
    "Tokens per word": "Not for scripts that are written without spaces",
    "Characters per token": "Unicode code points",
    "Bytes per token": "UTF-8",
    "Fragments": "Tokens that hold only part of a character",
    "Lost": "Characters other than whitespace that are unknown to the tokenizer, or removed by it",
}


def headline(scene: Scene, tokenizer: str, focus: Premium) -> str:
    title, name, reference = (
        scene.study.title_of(tokenizer),
        focus.language.name,
        scene.reference.name,
    )
    if scene.everyone(tokenizer)[scene.reference.code].is_unable:
        return f"{title} cannot represent {reference}, so nothing can be measured against it"
    if scene.is_reference(focus):
        return f"Choose a language to hold against {reference}"
    if focus.is_unable:
        return f"{title} cannot represent {name}: {percent(focus.lost_share)} of its text is lost"
    if focus.usable is None:
        return f"{name} has no premium: {why_unusable(focus)}"
    return f"{name} takes {spoken_times(focus.usable)} the tokens of {reference} under {title}"


def _basis(scene: Scene, focus: Premium) -> str:
    if focus.usable is None or scene.is_reference(focus):
        return f"Over {evidence(scene)}."
    counts = f"{focus.tokens:,} tokens against {focus.reference_tokens:,}"
    bounds = f" The 95% interval is {interval(focus)}." if interval(focus) else ""
    return f"{counts}, for the same {evidence(scene, focus.sentences)}.{bounds}"


def _caveats(scene: Scene, tokenizer: str, rows: list[Premium]) -> list[str]:
    title, found = scene.study.title_of(tokenizer), []
    if flagged := [each.language.name for each in rows if each.is_flagged and each.usable]:
        found.append(
            f"{title} loses over 1% of {listing(flagged)}, so those counts may be too low."
        )
    if unable := [each.language.name for each in rows if each.is_unable]:
        found.insert(0, f"{title} cannot represent {len(unable)} of these {len(rows)} languages.")
    return found


def bars_panel(scene: Scene, tokenizer: str, focus: Premium) -> Panel:
    rows = scene.ranked(tokenizer)
    chart, caveats = _bars(scene, rows, focus), _caveats(scene, tokenizer, rows)
    return Panel(headline(scene, tokenizer, focus), _basis(scene, focus), chart, caveats=caveats)


def _bars(scene: Scene, rows: list[Premium], focus: Premium) -> charts.Figure:
    values = [each.usable for each in rows]
    ends = [(each.high or each.usable) if each.usable else 0 for each in rows]
    bounded = [(row, e) for row, e in enumerate(rows) if e.usable and e.high != e.low]
    whiskers = {
        "type": "scatter",
        "mode": "markers",
        "x": [each.low for _, each in bounded],
        "y": [row for row, _ in bounded],
        "marker": {"opacity": 0},
        "error_x": {
            "array": [(each.high or 0) - (each.low or 0) for _, each in bounded],
            "arrayminus": [0] * len(bounded),
            "color": "@ink",
            "thickness": 1.2,
            "width": 3.5,
        },
    }
    colours = [
        "@neutral" if scene.is_reference(each) else "@accent" if each is focus else "@soft"
        for each in rows
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(rows))),
        "customdata": [each.language.code for each in rows],
        "marker": {
            "color": colours,
            "pattern": {"shape": ["/" * each.is_flagged for each in rows], "fillmode": "overlay"},
        },
        "hovertext": [
            charts.tip(
                f"{each.language.name}: {standing(each)}",
                interval(each) and f"95% interval {interval(each)}",
                f"{plural(each.tokens, 'token')} against {each.reference_tokens:,}",
            )
            for each in rows
        ],
    }
    tones = ["@danger" if not e.usable else "@warn" if e.is_flagged else "@ink" for e in rows]
    title = f"Tokens against {scene.reference.name}, with 95% intervals"
    return charts.figure(
        [bars, whiskers, charts.end_labels(ends, [*map(standing, rows)], tones)],
        rows=len(rows),
        xaxis=charts.value_axis(title, max(ends), ticksuffix="×"),
        yaxis=charts.rows_axis([each.language.name for each in rows], rows.index(focus)),
        shapes=[{**charts.guide("x", 1), "layer": "below"}],
    )


def _measures(premium: Premium) -> list[str]:
    ratios = (premium.tokens_per_word, premium.characters_per_token, premium.bytes_per_token)
    fragments = premium.fragment_share
    return [
        *("–" if ratio is None else rounded(ratio, 2) for ratio in ratios),
        "–" if fragments is None else percent(fragments),
        percent(premium.lost_share),
    ]


def tokens_cell(scene: Scene, premium: Premium, rows: list[Premium]) -> str:
    """Where the rows count different sentences, each has the reference's count of its own."""
    if scene.is_reference(premium) or len({each.sentences for each in rows}) == 1:
        return f"{premium.tokens:,}"
    return f"{premium.tokens:,} against {premium.reference_tokens:,}"


def table_panel(scene: Scene, tokenizer: str, focus: Premium) -> Panel:
    ranked = scene.ranked(tokenizer)
    rows: list[list[str | Shown]] = []
    for each in ranked:
        *measures, lost = _measures(each)
        tone = "tv-unable" if each.is_unable else "tv-flagged" * each.is_flagged
        verdict = "cannot represent" if each.is_unable else "–"
        rows.append(
            [
                each.language.name,
                Shown(times(each.usable), "tv-strong") if each.usable else Shown(verdict, tone),
                (interval(each) if each.usable and not scene.is_reference(each) else "") or "–",
                tokens_cell(scene, each, ranked),
                *measures,
                Shown("⚠ " * each.is_flagged + lost, tone),
            ]
        )
    return Panel(
        headline(scene, tokenizer, focus),
        _basis(scene, focus),
        html=table_html(_HEADINGS, rows),
        caveats=_caveats(scene, tokenizer, ranked),
    )


def facts_html(scene: Scene, tokenizer: str, focus: Premium) -> str:
    """The language in focus, beside the reference."""
    # Held against the focus, the reference is measured on the sentences that the two share.
    against = focus.language.code if focus.left_out else scene.reference.code
    reference = scene.study.premiums(tokenizer, against)[scene.reference.code]
    pair = [focus] if scene.is_reference(focus) else [reference, focus]
    rows = [[*row] for row in zip(list(_HEADINGS)[4:], *map(_measures, pair), strict=True)]
    if any(speakers := [each.language.speakers for each in pair]):
        rows.append(["Speakers", *(roughly(count) if count else "–" for count in speakers)])
    html = table_html({"": "", **{each.language.name: "" for each in pair}}, rows)
    return html + f"<p><small>{escape(_GLOSS)}</small></p>"
