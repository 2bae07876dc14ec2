"""A short text's rows of an embedding matrix."""

import numpy as np

from tokviz._wording import plural
from tokviz.errors import InputError
from tokviz.features.vocabulary.positions import Scheme
from tokviz.files.tensors import Matrix
from tokviz.render import charts
from tokviz.render.invisibles import as_plain_text
from tokviz.render.panel import Panel
from tokviz.tokenizers.split import Split

DRAWN_ROWS = 32
DRAWN_COLUMNS = 1_024
_SATURATED_SHARE = 0.02
_POSITIONS: dict[Scheme, str] = {
    "learned": "adds a learned vector for each position",
    "sinusoidal": "adds a fixed pattern of sines and cosines for each position",
    "rotary": "rotates queries and keys by their position inside attention (rotary)",
    "bias": "adds a bias for distance inside attention",
}


def vectors_panel(title: str, split: Split, matrix: Matrix, scheme: Scheme | None) -> Panel:
    ids, tensor = split.spans.ids[:DRAWN_ROWS].tolist(), matrix.tensor
    if not ids:
        raise InputError("Type a few words to see their vectors.")
    if max(ids) >= tensor.rows:
        raise InputError(f"Id {max(ids)} is past the {tensor.rows:,} rows of {title}’s embeddings.")
    values = matrix.take(ids)[:, :DRAWN_COLUMNS].astype(float)
    edge = float(np.quantile(np.abs(values), 1 - _SATURATED_SHARE)) or 1.0
    texts = (split.engine.surface(token).decode(errors="surrogateescape")[:20] for token in ids)
    names = [
        f"{as_plain_text(text, reveal=True)}  {token}"
        for text, token in zip(texts, ids, strict=True)
    ]
    heat = {
        "type": "heatmap",
        "z": values.round(4).tolist(),
        "zmin": -edge,
        "zmax": edge,
        "colorscale": [[0, "@series0"], [0.5, "@paper"], [1, "@series4"]],
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "ygap": 3,
        "hoverinfo": "x+z",
    }
    chart = charts.figure(
        [heat],
        rows=len(ids),
        xaxis={"title": {"text": "Place in the vector"}, "showgrid": False},
        yaxis=charts.rows_axis(names),
    )
    ways = (
        "learned vectors or fixed sinusoids added to these rows, or a rotation inside "
        "attention (rotary)"
    )
    own = f" {title} {_POSITIONS[scheme]}." if scheme else ""
    caveats = [f"The first {DRAWN_ROWS} of {len(split):,} tokens are drawn."] * (
        len(split) > DRAWN_ROWS
    )
    caveats += [f"The first {DRAWN_COLUMNS:,} numbers of each are drawn."] * (
        tensor.width > DRAWN_COLUMNS
    )
    return Panel(
        (
            f"In {title}, each id picks one of {plural(tensor.rows, 'row')} of {tensor.width:,} "
            "numbers"
        ),
        f"A token has the same row wherever it stands. Position comes in next: as {ways}.{own}",
        chart,
        caveats=caveats,
    )
