"""From tokenizers to the chart of their mean tokens against a number's digits."""

from collections.abc import Sequence

from tokviz._wording import joined, rounded
from tokviz.features.numbers.groups import LONGEST, behaviour
from tokviz.features.numbers.places import Column
from tokviz.render import charts
from tokviz.render.panel import Panel

_QUOTED_DIGITS = 12
# The shapes are open, so that equal curves can all be seen.
_SYMBOLS = (
    "circle",
    "square-open",
    "diamond-open",
    "triangle-up-open",
    "x-thin-open",
    "hexagon-open",
)


def curve_panel(columns: Sequence[Column]) -> Panel:
    curves = [behaviour(column.engine, column.leading_space).tokens_by_length for column in columns]
    lengths, traces = range(1, LONGEST + 1), []
    for n, (column, curve) in enumerate(zip(columns, curves, strict=True)):
        colour, symbol = f"@series{n}", _SYMBOLS[n % len(_SYMBOLS)]
        tips = [
            charts.tip(column.title, f"{length} digits: {rounded(mean or 0, 1)} tokens")
            for length, mean in zip(lengths, curve, strict=True)
        ]
        trace = charts.scatter(lengths, curve, "lines+markers", hovertext=tips)
        trace["name"] = f"{column.title}: {column.policy}"
        trace["line"] = {"color": colour, "width": 2, "dash": "solid" if n < 4 else "dot"}
        trace["marker"] = {"color": colour, "symbol": symbol, "size": 6 if n == 0 else 9}
        traces.append(trace)
    chart = charts.figure(
        traces,
        showlegend=True,
        legend={"orientation": "v", "x": 0.01, "xanchor": "left", "y": 0.99, "yanchor": "top"},
        xaxis=charts.axis("Digits", dtick=3, range=[0, LONGEST + 0.5]),
        yaxis=charts.axis("Tokens", rangemode="tozero"),
    )
    means = {
        c.title: mean
        for c, curve in zip(columns, curves, strict=True)
        if (mean := curve[_QUOTED_DIGITS - 1])
    }
    ends = [
        f"{float(rounded(end, 1)):g} under {joined([t for t in means if means[t] == end])}"
        for end in sorted({min(means.values()), max(means.values())} if means else ())
    ]
    said = ", and ".join(ends) or "none can hold one"
    finding = f"Tokens for a {_QUOTED_DIGITS}-digit number: {said}"
    basis = (
        "The mean over seeded random integers, which also reveal the policy. "
        "A token for a space alone is not counted."
    )
    return Panel(finding, basis, chart)
