"""From a short text and a model's embeddings to a heat map of its tokens' rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tokviz._wording import plural
from tokviz.errors import InputError
from tokviz.files.tensors import Matrix
from tokviz.render import charts
from tokviz.render.invisibles import as_plain_text
from tokviz.render.panel import Panel
from tokviz.tokenizers.split import Split

DRAWN_ROWS = 32
DRAWN_COLUMNS = 1_024
_SATURATED_SHARE = 0.02
_LEARNED = {"gpt2", "gpt_neo", "gpt_bigcode", "opt", "bart", "bert", "distilbert", "albert"}
_LEARNED |= {"roberta", "xlm-roberta", "electra", "whisper"}
_SINUSOIDAL = {"marian", "pegasus", "m2m_100", "xglm", "fsmt", "ctrl"}


def position_scheme(config: Mapping[str, Any]) -> str | None:
    """What a model does to bring in the order of tokens, as far as its config.json tells."""
    kind, stated = str(config.get("model_type")), config.get("position_embedding_type")
    if config.get("alibi") or stated == "alibi" or kind in ("bloom", "mpt", "t5", "mt5", "umt5"):
        return "adds a bias for distance inside attention"
    has_rotary_setting = any(key.startswith(("rope", "rotary")) for key in config)
    if stated == "rotary" or kind == "llama" or has_rotary_setting:
        return "rotates queries and keys by their position inside attention (rotary)"
    if config.get("sinusoidal_pos_embds") or kind in _SINUSOIDAL:
        return "adds a fixed pattern of sines and cosines for each position"
    if kind in _LEARNED and stated in (None, "absolute"):
        return "adds a learned vector for each position"
    return None


def vectors_panel(title: str, split: Split, matrix: Matrix, scheme: str | None) -> Panel:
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
        [heat], rows=names, xaxis=charts.axis("Place in the vector", showgrid=False)
    )
    basis = (
        "A token has the same row wherever it stands. Position comes in next: as learned vectors "
        "or fixed sinusoids added to these rows, or a rotation inside attention (rotary)."
    )
    caveats = []
    if len(split) > DRAWN_ROWS:
        caveats.append(f"The first {DRAWN_ROWS} of {len(split):,} tokens are drawn.")
    if tensor.width > DRAWN_COLUMNS:
        caveats.append(f"The first {DRAWN_COLUMNS:,} numbers of each are drawn.")
    rows = plural(tensor.rows, "row")
    finding = f"In {title}, each id picks one of {rows} of {tensor.width:,} numbers"
    return Panel(finding, f"{basis} {title} {scheme}." if scheme else basis, chart, caveats=caveats)
