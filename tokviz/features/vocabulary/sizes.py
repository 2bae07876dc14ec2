"""What a vocabulary's size costs, and what it buys."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from tokviz._wording import percent, rounded, times
from tokviz.features.vocabulary.domain import Domain
from tokviz.features.vocabulary.judging import Score
from tokviz.features.vocabulary.parameters import BYTES_EACH, KNOWN_SHAPES, Shape
from tokviz.render import charts
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Records, Value

_SYMBOLS = ("diamond", "square", "triangle-up", "cross", "star", "triangle-down")


def abridged(amount: float, units: Sequence[str] = ("", "K", "M", "B", "T")) -> str:
    """Three figures: `525 M`."""
    near = Decimal(f"{amount:.3g}")
    step = min(len(units) - 1, max(0, near.adjusted() // 3))
    return f"{(near / 1000**step).normalize():,f} {units[step]}".strip()


def calculator_panel(shape: Shape, bits: str) -> Panel:
    memory = abridged(shape.parameters * BYTES_EACH[bits], ("bytes", "KB", "MB", "GB", "TB"))
    tiles = {
        "One matrix": f"{shape.matrix:,}",
        "Tied: in and out" if shape.is_tied else "Untied: in and out": f"{shape.parameters:,}",
        f"Memory at {bits} bits": memory,
    }
    shapes = list(KNOWN_SHAPES)
    if shape.rest:
        tiles[f"Share of all {abridged(shape.parameters + shape.rest)}"] = percent(shape.share)
        shapes.insert(0, shape)
    shares = [100 * each.share for each in shapes]
    labels = [
        (
            f"{percent(each.share)} · {abridged(each.parameters)}, "
            f"{'tied' if each.is_tied else 'untied'}"
        )
        for each in shapes
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": list(range(len(shapes))),
        "marker": {"color": ["@accent" if each is shape else "@neutral" for each in shapes]},
    }
    chart = charts.figure(
        [bars, charts.end_labels(shares, labels)],
        rows=len(shapes),
        xaxis=charts.value_axis(
            "The vocabulary’s share of the parameters", max(shares) * 1.15, ticksuffix="%"
        ),
        yaxis=charts.rows_axis([each.title for each in shapes], 0 if shape.rest else None),
    )
    basis = (
        "Tied, that one matrix also scores the next token."
        if shape.is_tied
        else (
            "Untied, a second matrix of that size scores the next token: "
            f"{abridged(shape.parameters)} in all."
        )
    )
    finding = f"{shape.vocabulary:,} × {shape.width:,} is {abridged(shape.matrix)} parameters"
    return Panel(finding, basis, chart, tiles_html(tiles))


def trade_off_records(
    curve: Sequence[tuple[int, int]], stock: Sequence[Score], per_entry: int
) -> Records:
    points = [("trained", size, tokens) for size, tokens in curve]
    points += [(each.title, each.entries or 0, each.tokens) for each in stock]
    rows: list[list[Value]] = [
        [name, size, n, (n / stock[0].tokens) ** 2, size * per_entry] for name, size, n in points
    ]
    fields = ("tokenizer", "vocabulary", "tokens", "relative_attention", "embedding_parameters")
    return Records("Trade-off", fields, rows)


def trade_off_panel(
    domain: Domain,
    curve: Sequence[tuple[int, int]],
    stock: Sequence[Score],
    shape: Shape,
    largest: int,
) -> Panel:
    """Attention is relative to the first of `stock`."""
    reference, per_entry = stock[0], shape.parameters // shape.vocabulary
    measures: dict[str, Callable[[int, int], float]] = {
        "Sequence length, in tokens": lambda size, tokens: tokens,
        f"Attention cost, against {reference.title}": lambda size, tokens: (
            (tokens / reference.tokens) ** 2
        ),
        "Embedding parameters": lambda size, tokens: size * per_entry,
    }
    series = [("Trained on this text", list(curve), {"color": "@accent", "size": 6})]
    series += [
        (
            each.title,
            [(each.entries or 0, each.tokens)],
            {"color": f"@series{n}", "size": 11, "symbol": _SYMBOLS[n]},
        )
        for n, each in enumerate(stock)
    ]

    def hover(name: str, size: int, tokens: int) -> str:
        attention = times((tokens / reference.tokens) ** 2)
        facts = (
            f"{tokens:,} tokens",
            f"{attention} the attention",
            f"{abridged(size * per_entry)} parameters",
        )
        return charts.tip(f"{name}: {size:,} entries", *facts)

    traces = []
    axes: charts.Figure = {}
    for pane, (title, measure) in enumerate(measures.items()):
        suffix = str(pane + 1) if pane else ""
        axes[f"xaxis{suffix}"] = {
            "type": "log",
            "domain": [pane * 0.36, pane * 0.36 + 0.28],
            "anchor": f"y{suffix}",
            "tickvals": [1_000, 10_000, 100_000],
            "ticktext": ["1K", "10K", "100K"],
            "title": {"text": "Vocabulary size"},
        }
        axes[f"yaxis{suffix}"] = {
            "anchor": f"x{suffix}",
            **({"type": "log", "dtick": 1} if pane == 2 else {"rangemode": "tozero"}),
            "title": {"text": charts.label(title)},
        }
        traces += [
            {
                "type": "scatter",
                "mode": "lines+markers" if len(points) > 1 else "markers",
                "name": charts.label(name),
                "showlegend": not pane,
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}",
                "x": [size for size, _ in points],
                "y": [measure(*point) for point in points],
                "hovertext": [hover(name, *point) for point in points],
                "marker": marker,
                "line": {"color": "@accent"},
            }
            for name, points, marker in series
        ]
    chart = charts.figure(traces, showlegend=True, **axes)
    chart["layout"]["meta"]["leastWidth"] = 680
    (small, long), (large, short) = curve[0], curve[-1]
    caveats = list(domain.notes)
    if large < largest:
        caveats.append(
            f"The curve ends at {large:,}, where every word of the training part is one token."
        )
    return Panel(
        f"From {small:,} entries to {large:,}, the text gets {times(long / short, 1)} "
        "shorter and the "
        f"embeddings {rounded(large / small, 1)}× larger",
        f"Byte-level BPE trained on {domain.title}, measured on its held-out part. Attention grows "
        f"with the square of the length. Embeddings are {shape.width:,} wide and "
        f"{'tied' if shape.is_tied else 'untied'}.",
        chart,
        caveats=caveats,
    )
