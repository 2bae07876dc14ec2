"""From a vocabulary's size to the parameters that it costs, and to the tokens that it saves."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tokviz._limits import MAX_TRAINED_ENTRIES
from tokviz._wording import percent, times
from tokviz.features.vocabulary.domain import Domain
from tokviz.features.vocabulary.trainers import Score
from tokviz.render import charts
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Records

_SIZE_SCALE = {"type": "log", "tickvals": [10**3, 10**4, 10**5], "ticktext": ["1K", "10K", "100K"]}
_SYMBOLS = ("diamond", "square", "triangle-up", "cross", "star", "triangle-down")


@dataclass(frozen=True)
class Shape:
    title: str
    vocabulary: int
    width: int
    is_tied: bool
    rest: int
    """The parameters outside the token embeddings and the output layer."""

    @property
    def matrix(self) -> int:
        return self.vocabulary * self.width

    @property
    def parameters(self) -> int:
        return self.matrix * (1 if self.is_tied else 2)

    @property
    def tying(self) -> str:
        return "tied" if self.is_tied else "untied"

    @property
    def share(self) -> float:
        return self.parameters / (self.parameters + self.rest)


def _gated_body(layers: int, width: int, feed_forward: int, key_width: int) -> int:
    """Llama's layers: attention, three feed-forward matrices and two norms, then a last norm."""
    return layers * (2 * width * (width + key_width) + 3 * width * feed_forward + 2 * width) + width


# The figures come from each model's published configuration.
KNOWN_SHAPES = (
    Shape("GPT-2 small", 50_257, 768, True, 12 * (12 * 768 + 13) * 768 + (1_024 + 2) * 768),
    Shape("SmolLM2 135M", 49_152, 576, True, _gated_body(30, 576, 1_536, 192)),
    Shape("Llama 2 7B", 32_000, 4_096, False, _gated_body(32, 4_096, 11_008, 4_096)),
    Shape("Llama 3 8B", 128_256, 4_096, False, _gated_body(32, 4_096, 14_336, 1_024)),
    Shape("Llama 3 70B", 128_256, 8_192, False, _gated_body(80, 8_192, 28_672, 1_024)),
)


def abridged(amount: float, units: Sequence[str] = ("", "K", "M", "B", "T")) -> str:
    """The amount to three figures, such as `525 M`."""
    near = Decimal(f"{amount:.3g}")
    step = min(len(units) - 1, max(0, near.adjusted() // 3))
    return f"{(near / 1000**step).normalize():,f} {units[step]}".strip()


def calculator_panel(shape: Shape, bits: str) -> Panel:
    memory = abridged(shape.parameters * int(bits) / 8, ("bytes", "KB", "MB", "GB", "TB"))
    tiles = {
        "One matrix": f"{shape.matrix:,}",
        f"{shape.tying.title()}: in and out": f"{shape.parameters:,}",
        f"Memory at {bits} bits": memory,
    }
    shapes = list(KNOWN_SHAPES)
    if shape.rest:
        tiles[f"Share of all {abridged(shape.parameters + shape.rest)}"] = percent(shape.share)
        shapes.insert(0, shape)
    shares = [100 * each.share for each in shapes]
    labels = [
        f"{percent(each.share)} · {abridged(each.parameters)}, {each.tying}" for each in shapes
    ]
    bars = charts.bars(shares, ["@accent" if each is shape else "@neutral" for each in shapes])
    chart = charts.figure(
        [bars, charts.end_labels(shares, labels)],
        rows=[each.title for each in shapes],
        bold=0 if shape.rest else None,
        xaxis=charts.value_axis(
            "The vocabulary’s share of the parameters", max(shares) * 1.15, ticksuffix="%"
        ),
    )
    basis = "Tied, that one matrix also scores the next token."
    if not shape.is_tied:
        total = abridged(shape.parameters)
        basis = f"Untied, a second matrix of that size scores the next token: {total} in all."
    finding = f"{shape.vocabulary:,} × {shape.width:,} is {abridged(shape.matrix)} parameters"
    return Panel(finding, basis, chart, tiles_html(tiles))


class Point(NamedTuple):
    """A row of the trade-off's CSV."""

    tokenizer: str
    vocabulary: int
    tokens: int
    relative_attention: float
    embedding_parameters: int

    def tip(self, name: str) -> str:
        return charts.tip(
            f"{name}: {self.vocabulary:,} entries",
            f"{self.tokens:,} tokens",
            f"{times(self.relative_attention)} the attention",
            f"{abridged(self.embedding_parameters)} parameters",
        )


def trade_off(
    domain: Domain, curve: Sequence[tuple[int, int]], stock: Sequence[Score], entry: Shape
) -> tuple[Panel, Records]:
    """`entry` is the shape of one entry. Attention is relative to the first of `stock`."""

    def point(name: str, size: int, tokens: int) -> Point:
        return Point(name, size, tokens, (tokens / stock[0].tokens) ** 2, size * entry.parameters)

    trained = [point("trained", size, tokens) for size, tokens in curve]
    others = [point(each.title, each.entries or 0, each.tokens) for each in stock]
    series = [("Trained on this text", trained, {"color": "@accent", "size": 6})]
    series += [
        (each.tokenizer, [each], {"color": f"@series{n}", "size": 11, "symbol": _SYMBOLS[n]})
        for n, each in enumerate(others)
    ]
    measures = {
        "Sequence length, in tokens": "tokens",
        f"Attention cost, against {stock[0].title}": "relative_attention",
        "Embedding parameters": "embedding_parameters",
    }
    traces = []
    axes: charts.Figure = {}
    for pane, (title, measure) in enumerate(measures.items()):
        suffix = str(pane + 1) if pane else ""
        x, y = f"x{suffix}", f"y{suffix}"
        across = [pane * 0.36, pane * 0.36 + 0.28]
        axes[f"xaxis{suffix}"] = charts.axis(
            "Vocabulary size", anchor=y, domain=across, **_SIZE_SCALE
        )
        scale = {"type": "log", "dtick": 1} if pane == 2 else {"rangemode": "tozero"}
        axes[f"yaxis{suffix}"] = charts.axis(title, anchor=x, **scale)
        traces += [
            charts.scatter(
                [each.vocabulary for each in points],
                [getattr(each, measure) for each in points],
                "lines+markers" if len(points) > 1 else "markers",
                name=name,
                showlegend=not pane,
                xaxis=x,
                yaxis=y,
                hovertext=[each.tip(name) for each in points],
                marker=marker,
                line={"color": "@accent"},
            )
            for name, points, marker in series
        ]
    chart = charts.figure(traces, showlegend=True, meta={"leastWidth": 680}, **axes)
    (small, long), (large, short) = curve[0], curve[-1]
    caveats = list(domain.notes)
    if large < MAX_TRAINED_ENTRIES:
        caveats.append(
            f"The curve ends at {large:,}, where every word of the training part is one token."
        )
    panel = Panel(
        f"From {small:,} entries to {large:,}, the text gets {times(long / short, 1)} "
        f"shorter and the embeddings {times(large / small, 1)} larger",
        f"Byte-level BPE trained on {domain.title}, measured on its held-out part. Attention grows "
        f"with the square of the length. Embeddings are {entry.width:,} wide and {entry.tying}.",
        chart,
        caveats=caveats,
    )
    return panel, Records("Trade-off", Point._fields, trained + others)
