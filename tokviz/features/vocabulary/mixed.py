"""The premium between two languages, against the training mix."""

from collections.abc import Sequence

from tokviz._wording import percent, plural, times
from tokviz.features.vocabulary.mixing import Bitext, Mix
from tokviz.features.vocabulary.phrases import size_caveats
from tokviz.render import charts
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Records


def mix_records(mixes: Sequence[Mix]) -> Records:
    fields = ("second_percent", "vocabulary", "first_tokens", "second_tokens", "premium")
    return Records("Mixes", fields, [[*mix, mix.premium] for mix in mixes])


def mix_panel(
    text: Bitext, mixes: Sequence[Mix], share: int, names: Sequence[str], source: str, asked: int
) -> Panel:
    first, second = names
    start, now = mixes[0], min(mixes, key=lambda mix: abs(mix.share - share))
    line = {
        "type": "scatter",
        "mode": "lines+markers+text",
        "x": [mix.share for mix in mixes],
        "y": [mix.premium for mix in mixes],
        "customdata": [f"share:{mix.share}" for mix in mixes],
        "text": [times(mix.premium) * (mix is now or mix is start) for mix in mixes],
        "textposition": "top right",
        "cliponaxis": False,
        "hovertext": [charts.tip(f"{mix.share}% {second}", times(mix.premium)) for mix in mixes],
        "line": {"color": "@soft"},
        "marker": {
            "color": ["@accent" if mix is now else "@soft" for mix in mixes],
            "size": [16 if mix is now else 7 for mix in mixes],
            "opacity": 1,
        },
    }
    low, high = (pick(1, *(mix.premium for mix in mixes)) for pick in (min, max))
    chart = charts.figure(
        [line],
        xaxis={
            "title": {"text": charts.label(f"{second} in the training text")},
            "ticksuffix": "%",
            "range": [-3, 110],
        },
        yaxis={
            "title": {"text": charts.label(f"Premium against {first}")},
            "type": "log",
            "tickvals": charts.log_ticks(low / 1.3, high * 1.3),
            "ticksuffix": "×",
        },
        shapes=[charts.guide("y", 1)],
    )

    def change(tokens: int, before: int) -> str:
        sign = "+" if tokens > before else "−"
        return f"{tokens:,}" + f" ({sign}{percent(abs(tokens - before) / before)})" * (
            tokens != before
        )

    tiles = {
        f"{first} tokens": change(now.first_tokens, start.first_tokens),
        f"{second} tokens": change(now.second_tokens, start.second_tokens),
        "Premium": times(now.premium),
    }
    finding = f"Trained on no {second}, it costs {times(start.premium)} the tokens of {first}"
    if now is not start:
        finding = (
            f"With {now.share}% {second} in training, its premium goes from "
            f"{times(start.premium)} to {times(now.premium)}"
        )
    return Panel(
        finding,
        f"Byte-level BPE of {now.entries:,} entries, trained on "
        f"{plural(len(text.training), 'sentence')} "
        f"of {source}, each in one language, and measured on {len(text.held_out):,} others "
        "in both.",
        chart,
        tiles_html(tiles),
        size_caveats(now.entries, asked),
    )
