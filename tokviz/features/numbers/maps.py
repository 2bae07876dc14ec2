"""From tokenizers to charts of how integers split: heat maps with their CSV, and a curve."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from tokviz._wording import joined, percent, plural, rounded
from tokviz.features.numbers.groups import LONGEST, Pattern, behaviour, cut, patterns
from tokviz.features.numbers.places import Column
from tokviz.render import charts
from tokviz.render.panel import Panel
from tokviz.render.tables import Records
from tokviz.tokenizers.engine import splitting_errors

Colouring = Literal["count", "pattern"]
YEARS = range(1900, 2101)
_CALMEST_FIRST = (5, 1, 0, 3, 2, 4, 6, 7)
_COLOURS = len(_CALMEST_FIRST)
_COUNTED = "Only tokens that hold digits count, and not a lone sign or space."
_BASIS = f"{_COUNTED} Hover for the split."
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


def _patterns(column: Column, integers: range) -> list[Pattern]:
    return patterns(column.engine, [*map(str, integers)], leading_space=column.leading_space)


def _kind(pattern: Pattern, colouring: Colouring) -> str:
    if not pattern:
        return "unknown"
    if colouring == "count" or len(pattern) == 1 or not any(pattern):
        return plural(len(pattern), "token")
    return "+".join(map(str, pattern))


def _hover_text(number: int, pattern: Pattern) -> str:
    if any(pattern):
        return cut(str(number), pattern)
    return f"{number}: {plural(len(pattern), 'token')}" if pattern else f"{number} is unknown"


def _cells(
    rows: Sequence[Sequence[tuple[int, Pattern] | None]], colouring: Colouring
) -> list[charts.Figure]:
    """A heat map in a colour for each kind, and an empty trace for each to make its legend."""
    found = Counter(cell[1] for row in rows for cell in row if cell)
    kind_of = {
        pattern: _kind(pattern, colouring)
        for pattern in sorted(found, key=lambda p: (len(p), p[::-1]))
    }
    sizes: Counter[str] = Counter()
    for pattern, kind in kind_of.items():
        sizes[kind] += found[pattern]
    common = {kind for kind, _ in sizes.most_common(_COLOURS)} - {"unknown"}
    named = [kind for kind in sizes if kind in common]
    # The calmest colour goes to the commonest kind.
    by_size = sorted(named, key=lambda kind: -sizes[kind])
    colours = [f"@series{_CALMEST_FIRST[by_size.index(kind)]}" for kind in named] + ["@neutral"]
    if colouring == "count":  # A colour must mean the same count under every tokenizer.
        least = max(0, max((int(kind.split()[0]) for kind in named), default=0) - _COLOURS)
        colours[:-1] = [f"@series{(int(kind.split()[0]) - 1 - least) % _COLOURS}" for kind in named]
    level = {p: named.index(kind) if kind in common else len(named) for p, kind in kind_of.items()}
    rest = [kind for kind in sizes if kind not in common]
    entries = [(kind, sizes[kind]) for kind in named]
    if rest:
        entries.append((rest[0] if len(rest) == 1 else "other", sum(sizes[k] for k in rest)))
    cells = {
        "type": "heatmap",
        "z": [[cell and level[cell[1]] for cell in row] for row in rows],
        "text": [[cell and _hover_text(*cell) for cell in row] for row in rows],
        "hoverinfo": "text",
        "hoverongaps": False,
        "zmin": -0.5,
        "zmax": len(colours) - 0.5,
        "colorscale": [
            [(n + end) / len(colours), c] for n, c in enumerate(colours) for end in (0, 1)
        ],
        "showscale": False,
    }
    square = {"symbol": "square", "size": 13}
    keys = [
        charts.scatter(
            [None], [None], name=f"{kind} ({count:,})", marker=square | {"color": colour}
        )
        for (kind, count), colour in zip(entries, colours, strict=False)
    ]
    return [cells, *keys]


def map_panel(column: Column, integers: range, colouring: Colouring) -> Panel:
    found = _patterns(column, integers)
    width = 10 if len(integers) <= 200 else 100 if len(integers) <= 20_000 else 500
    starts = range(integers.start // width * width, integers.stop, width)
    rows = [
        [
            (n, found[n - integers.start]) if n in integers else None
            for n in range(start, start + width)
        ]
        for start in starts
    ]
    step = next(each for each in (1, 2, 5, 10, 20, 50) if len(starts) / each <= 12)
    labelled = [row for row, start in enumerate(starts) if start // width % step == 0]
    traces = _cells(rows, colouring)
    traces[0] |= {"xgap": int(len(starts) <= 30), "ygap": int(len(starts) <= 30)}
    chart = charts.figure(
        traces,
        showlegend=True,
        xaxis={
            "tickprefix": "+",
            "dtick": width // 10,
            "showgrid": False,
            "range": [-0.5, width - 0.5],
            "fixedrange": False,
        },
        yaxis={
            "tickvals": labelled,
            "ticktext": [f"{starts[row]:,}" for row in labelled],
            "range": [len(starts) - 0.5, -0.5],
            "showgrid": False,
            "fixedrange": False,
        },
        dragmode="zoom",
    )
    whole = sum(len(pattern) == 1 for pattern in found)
    span = f"the integers {integers[0]:,} to {integers[-1]:,}"
    amount = "all" if whole == len(found) else f"{whole:,}" if whole else "none"
    with splitting_errors(column.engine):
        _, counts = column.engine.encode_many([f"{column.lead}{number}" for number in integers])
    # These numbers also take a token that holds no digit.
    others = sum(0 < len(pattern) < n for pattern, n in zip(found, counts.tolist(), strict=True))
    held = f"the digits of {amount} of {span} in" if others else f"{amount} of {span} as"
    finding = f"{column.title} holds {held} one token"
    first = next((n for n, pattern in zip(integers, found, strict=True) if len(pattern) > 1), None)
    finding += f", and first splits {first:,}" if whole and first is not None else ""
    unknown = sum(not pattern for pattern in found)
    caveats = [f"It cannot represent {percent(unknown / len(found))} of them."] if unknown else []
    if others:
        caveats.append(f"{others:,} of them take another token too, for a sign, space or marker.")
    basis = f"Its policy: {column.policy}. {_BASIS}" if column.engine.has_ids else _COUNTED
    return Panel(finding, basis, chart, caveats=caveats)


def years_panel(columns: Sequence[Column], colouring: Colouring) -> Panel:
    found = [_patterns(column, YEARS) for column in columns]
    whole = [sum(len(pattern) == 1 for pattern in row) for row in found]
    traces = _cells([list(zip(YEARS, row, strict=True)) for row in found], colouring)
    traces[0] |= {"x0": YEARS.start, "ygap": 10}
    chart = charts.figure(
        traces,
        rows=[f"{c.title} ({count} whole)" for c, count in zip(columns, whole, strict=True)],
        showlegend=True,
        xaxis={
            "dtick": 20,
            "showgrid": False,
            "tickformat": "d",
            "range": [YEARS.start - 0.5, YEARS.stop - 0.5],
        },
        meta={"leastWidth": 900},
    )
    best = max(range(len(columns)), key=whole.__getitem__)
    span = f"{YEARS[0]} to {YEARS[-1]}"
    finding = f"No tokenizer here holds a year from {span} as one token"
    if whole[best]:
        last = max(
            year for year, pattern in zip(YEARS, found[best], strict=True) if len(pattern) == 1
        )
        finding = (
            f"{columns[best].title} holds {whole[best]} of the years {span} as one token, "
            f"the last being {last}"
        )
    return Panel(finding, _BASIS, chart)


def splits_csv(columns: Sequence[Column], integers: range) -> str:
    rows = [
        [
            column.title,
            number,
            len(pattern) or None,
            cut(str(number), pattern) if any(pattern) else "",
        ]
        for column in columns
        for number, pattern in zip(integers, _patterns(column, integers), strict=True)
    ]
    table = Records("Integers", ("tokenizer", "integer", "digit_tokens", "split"), rows)
    return table.with_caveats([column.engine.caveat for column in columns for _ in integers]).csv()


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
