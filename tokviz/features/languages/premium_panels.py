"""From the premiums under one tokenizer to the Premium, Table and Speakers panels."""

import math
from html import escape
from statistics import median

from tokviz._wording import joined, listing, percent, plural, roughly, rounded, times
from tokviz.features.languages.study import Premium, Selection, spoken_times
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
_DEAR = 2
_MOST_LABELS = 30
# These are pixels, at about the size that the chart of speakers is drawn.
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
"""A box is its middle, half its width and half its height."""


def headline(selection: Selection, tokenizer: str, focus: Premium) -> str:
    title = selection.study.title_of(tokenizer)
    name, reference = focus.language.name, selection.reference.name
    if selection.premiums(tokenizer)[selection.reference.code].is_unable:
        return f"{title} cannot represent {reference}, so nothing can be measured against it"
    if selection.is_reference(focus):
        return f"Choose a language to hold against {reference}"
    if focus.is_unable:
        return f"{title} cannot represent {name}: {percent(focus.lost_share)} of its text is lost"
    if focus.usable is None:
        return f"{name} has no premium: {focus.standing}"
    return f"{name} takes {spoken_times(focus.usable)} the tokens of {reference} under {title}"


def _basis(selection: Selection, focus: Premium) -> str:
    if focus.usable is None or selection.is_reference(focus):
        return f"Over {selection.evidence()}."
    counts = f"{focus.tokens:,} tokens against {focus.reference_tokens:,}"
    bounds = f" The 95% interval is {focus.interval}." if focus.interval else ""
    return f"{counts}, for the same {selection.evidence(focus.sentences)}.{bounds}"


def _caveats(selection: Selection, tokenizer: str, rows: list[Premium]) -> list[str]:
    title, found = selection.study.title_of(tokenizer), []
    if flagged := [each.language.name for each in rows if each.is_flagged and each.usable]:
        found.append(
            f"{title} loses over 1% of {listing(flagged)}, so those counts may be too low."
        )
    if unable := [each.language.name for each in rows if each.is_unable]:
        found.insert(0, f"{title} cannot represent {len(unable)} of these {len(rows)} languages.")
    return found


def bars_panel(selection: Selection, tokenizer: str, focus: Premium) -> Panel:
    rows = selection.ranked(tokenizer)
    chart, caveats = _bars(selection, rows, focus), _caveats(selection, tokenizer, rows)
    return Panel(
        headline(selection, tokenizer, focus), _basis(selection, focus), chart, caveats=caveats
    )


def _bars(selection: Selection, rows: list[Premium], focus: Premium) -> charts.Figure:
    values = [each.usable for each in rows]
    ends = [(each.high or each.usable) if each.usable else 0 for each in rows]
    bounded = [(row, e) for row, e in enumerate(rows) if e.usable and e.high != e.low]
    whiskers = charts.scatter(
        [e.low for _, e in bounded], [row for row, _ in bounded], marker={"opacity": 0}
    )
    whiskers["error_x"] = {
        "array": [(each.high or 0) - (each.low or 0) for _, each in bounded],
        "arrayminus": [0] * len(bounded),
        "color": "@ink",
        "thickness": 1.2,
        "width": 3.5,
    }
    colours = [
        "@neutral" if selection.is_reference(each) else "@accent" if each is focus else "@soft"
        for each in rows
    ]
    tips = [
        charts.tip(
            f"{each.language.name}: {each.standing}",
            each.interval and f"95% interval {each.interval}",
            f"{plural(each.tokens, 'token')} against {each.reference_tokens:,}",
        )
        for each in rows
    ]
    bars = charts.bars(values, colours, customdata=[e.language.code for e in rows], hovertext=tips)
    hatching = ["/" if each.is_flagged else "" for each in rows]
    bars["marker"]["pattern"] = {"shape": hatching, "fillmode": "overlay"}
    tones = ["@danger" if not e.usable else "@warn" if e.is_flagged else "@ink" for e in rows]
    title = f"Tokens against {selection.reference.name}, with 95% intervals"
    return charts.figure(
        [bars, whiskers, charts.end_labels(ends, [each.standing for each in rows], tones)],
        rows=[each.language.name for each in rows],
        bold=rows.index(focus),
        xaxis=charts.value_axis(title, max(ends), ticksuffix="×"),
        shapes=[charts.guide("x", 1, layer="below")],
    )


def _measures(premium: Premium) -> list[str]:
    ratios = (premium.tokens_per_word, premium.characters_per_token, premium.bytes_per_token)
    fragments = premium.fragment_share
    return [
        *("–" if ratio is None else rounded(ratio, 2) for ratio in ratios),
        "–" if fragments is None else percent(fragments),
        percent(premium.lost_share),
    ]


def loss_tone(premium: Premium) -> str:
    return "tv-unable" if premium.is_unable else "tv-flagged" if premium.is_flagged else ""


def tokens_cell(selection: Selection, premium: Premium, rows: list[Premium]) -> str:
    """Where the rows count different sentences, each has the reference's count of its own."""
    if selection.is_reference(premium) or len({each.sentences for each in rows}) == 1:
        return f"{premium.tokens:,}"
    return f"{premium.tokens:,} against {premium.reference_tokens:,}"


def table_panel(selection: Selection, tokenizer: str, focus: Premium) -> Panel:
    ranked = selection.ranked(tokenizer)
    rows: list[list[str | Shown]] = []
    for each in ranked:
        *measures, lost = _measures(each)
        tone = loss_tone(each)
        verdict = "cannot represent" if each.is_unable else "–"
        rows.append(
            [
                each.language.name,
                Shown(times(each.usable), "tv-strong") if each.usable else Shown(verdict, tone),
                (each.interval if each.usable and not selection.is_reference(each) else "") or "–",
                tokens_cell(selection, each, ranked),
                *measures,
                Shown(f"⚠ {lost}" if each.is_flagged else lost, tone),
            ]
        )
    return Panel(
        headline(selection, tokenizer, focus),
        _basis(selection, focus),
        html=table_html(_HEADINGS, rows),
        caveats=_caveats(selection, tokenizer, ranked),
    )


def facts_html(selection: Selection, tokenizer: str, focus: Premium) -> str:
    """A table of the headline's language beside the reference."""
    # Held against the focus, the reference is measured on the sentences that the two share.
    against = focus.language.code if focus.left_out else selection.reference.code
    reference = selection.study.premiums(tokenizer, against)[selection.reference.code]
    pair = [focus] if selection.is_reference(focus) else [reference, focus]
    rows = [[*row] for row in zip(list(_HEADINGS)[4:], *map(_measures, pair), strict=True)]
    if any(speakers := [each.language.speakers for each in pair]):
        rows.append(["Speakers", *(roughly(count) if count else "–" for count in speakers)])
    html = table_html({"": "", **{each.language.name: "" for each in pair}}, rows)
    return html + f"<p><small>{escape(_GLOSS)}</small></p>"


def speakers_panel(selection: Selection, tokenizer: str) -> Panel:
    everyone = list(selection.premiums(tokenizer).values())
    points = [each for each in everyone if each.usable and each.language.speakers]
    others = [each for each in points if not selection.is_reference(each)]
    title = selection.study.title_of(tokenizer)
    unplaced = sum(not each.language.speakers for each in everyone)
    unusable = len(everyone) - len(points) - unplaced
    lacking = {"speaker count": unplaced, "usable premium": unusable}
    left_out = [f"{plural(n, 'language')} with no {what}" for what, n in lacking.items() if n]
    caveats = [f"Not drawn: {joined(left_out)}."] if left_out else []
    basis = (
        f"Over {selection.evidence()}. Speakers are CLDR’s estimates, second languages included."
    )
    if not others:
        finding = f"No language here has both a premium under {title} and a speaker count"
        return Panel(finding, basis, caveats=caveats)
    values = [each.usable for each in everyone if each.usable and not selection.is_reference(each)]
    dear, middle = sum(value >= _DEAR for value in values), spoken_times(median(values))
    verb = "takes" if dear == 1 else "take"
    finding = (
        f"Under {title}, {dear} of {len(values)} languages {verb} at least twice "
        f"the tokens of {selection.reference.name}; the median is {middle}"
        if len(values) > 1
        else f"Under {title}, {others[0].language.name} has a premium of {middle}"
    )
    return Panel(finding, basis, _scatter(selection, points), caveats=caveats)


def _scatter(selection: Selection, points: list[Premium]) -> charts.Figure:
    values = [each.usable or 1 for each in points]
    counts = [each.language.speakers or 1 for each in points]
    across = [math.log10(min(counts)) - 0.2, math.log10(max(counts)) + 0.65]
    up = [math.log10(min(values)) - 0.07, math.log10(max(values)) + 0.07]
    chosen = [each for each in points if each.language.code in selection.codes]
    # The dearest and the most spoken get their labels first.
    dearest, largest = sorted(values, reverse=True), sorted(counts, reverse=True)
    chosen.sort(
        key=lambda e: min(dearest.index(e.usable or 1), largest.index(e.language.speakers or 1))
    )
    rest = [each for each in points if each.language.code not in selection.codes]

    def dots(group: list[Premium], name: str, **marker: object) -> charts.Figure:
        speakers = [each.language.speakers or 0 for each in group]
        marker["symbol"] = ["diamond" if each.is_flagged else "circle" for each in group]
        tips = [
            charts.tip(each.language.name, each.standing, f"{roughly(count)} speakers")
            for each, count in zip(group, speakers, strict=True)
        ]
        usable = [each.usable for each in group]
        return charts.scatter(speakers, usable, name=name, marker=marker, hovertext=tips)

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
    title = f"Tokens against {selection.reference.name}"
    ticks = charts.log_ticks(10 ** up[0], 10 ** up[1])
    powers = [
        10**power for power in range(math.ceil(across[0]), math.floor(across[1]) + 1)
    ] or counts[:1]
    return charts.figure(
        [dots(rest, "Others", color="@neutral", size=8, opacity=0.7), named],
        showlegend=bool(rest),
        xaxis=charts.axis(
            "Speakers", type="log", range=across, tickvals=powers, ticktext=[*map(roughly, powers)]
        ),
        yaxis=charts.axis(
            title, type="log", range=up, tickvals=ticks, ticktext=[f"{t:g}×" for t in ticks]
        ),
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
