"""From a model's tensor names and config.json: its embeddings, its output layer, and their tie."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

Shape = tuple[int, ...]
ShapeOf = Callable[[str], Shape]

# The more telling names come first.
_INPUTS = (
    *("wte", "embed_in", "embed_tokens", "word_embeddings", "shared", "tok_embeddings"),
    *("tokens_embed", "word_embedding", "token_embedding", "token_embeddings", "tok_emb"),
    *("embed_text_tokens", "text_embed_tokens", "input_embedding", "transformer.w"),
    *("embeddings", "embedding", "embed", "emb"),
)
_OUTPUT = re.compile(
    r"(^|\.)(\w*lm_head|lm_head\.(linear|out_proj)|head|embed_out|decoder|output|output_layer|output_projection"
    r"|proj_out|vocab_projector|lm_loss)\.q?weight(_packed)?$"
)
_NOT_TEXT = re.compile("vision|visual|audio|image")
_IN_A_LAYER = re.compile(r"\.\d+\.")
_NOT_AN_OUTPUT = re.compile("(?<!un)emb|wte|wpe|pos|shared|norm")
_FLAG = "tie_word_embeddings"
_MAX_DEPTH = 3


def input_name(names: Collection[str], shape_of: ShapeOf, ids: int | None) -> str | None:
    """Of several matrices, the one with about `ids` rows is taken, or else the longest."""
    places = {
        name: place
        for place, ending in enumerate(_INPUTS)
        for name in names
        if f".{name}".endswith(f".{ending}.weight") and not _NOT_TEXT.search(name)
    }

    def preference(name: str) -> tuple[int, ...]:
        shape = shape_of(name)
        rows = shape[0] if shape else 0
        misfit = abs(rows - ids) if ids else -rows
        # Where an encoder and a decoder each have one, the decoder's is the one that may be tied.
        return len(shape) != 2, misfit, places[name], "encoder" in name, len(name)

    return min(places, key=preference, default=None)


def output_name(names: Collection[str], shape_of: ShapeOf, embeddings: str) -> str | None:
    """The stored layer that gives a score for each token, if one has a usual name."""
    shape, parents = shape_of(embeddings), set(embeddings.split("."))

    def scores_tokens(name: str) -> bool:
        """A classifier's layer has such a name too, but few rows. A `qweight` is transposed."""
        own = shape_of(name)
        return len(own) == 2 and 2 * own[1 if name.endswith(".qweight") else 0] >= shape[0]

    fitting = [n for n in _outside_layers(names) if _OUTPUT.search(n) and scores_tokens(n)]
    # An encoder's own embeddings are tied only if they are also the decoder's.
    fitting = fitting or [n for n in names if n == embeddings.replace("encoder", "decoder")]
    return max(
        (name for name in fitting if name != embeddings),
        key=lambda name: (shape_of(name) == shape, len(parents.intersection(name.split(".")))),
        default=None,
    )


def same_shaped_name(names: Collection[str], shape_of: ShapeOf, embeddings: str) -> str | None:
    """An output layer with an unusual name is known by having the embeddings' shape."""
    others = (n for n in _outside_layers(names) if n != embeddings and not _NOT_AN_OUTPUT.search(n))
    return next((name for name in others if shape_of(name) == shape_of(embeddings)), None)


def _outside_layers(names: Collection[str]) -> list[str]:
    return [name for name in names if not _IN_A_LAYER.search(name) and not _NOT_TEXT.search(name)]


def declared_tying(config: Mapping[str, Any]) -> bool | None:
    """The setting as transformers reads it, or else as written. It is None if there is none."""
    if "model_type" in config:
        # transformers refuses an unknown or unusual model with errors of many classes.
        with suppress(Exception):
            return _in_transformers(_tying_settings(config))
    text_config = config.get("text_config")
    parts = (config, text_config if isinstance(text_config, dict) else {})
    flags = [part[_FLAG] for part in parts if isinstance(part.get(_FLAG), bool)]
    return any(flags) if flags else None


def _in_transformers(settings: dict[str, Any]) -> bool:
    """Each kind of model has its own default, and some override the flag or rename it."""
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "critical")
    from transformers import AutoConfig

    config = AutoConfig.for_model(**settings)
    # A decoder with settings of its own is a model of its own, which holds the output layer.
    parts = (getattr(config, "decoder", None), config, config.get_text_config())
    return next((bool(getattr(part, _FLAG)) for part in parts if hasattr(part, _FLAG)), False)


def _tying_settings(config: Mapping[str, Any], depth: int = _MAX_DEPTH) -> dict[str, Any]:
    """Other settings are left out, since transformers may refuse them or fetch what they name."""
    kept = {}
    for key, value in config.items():
        if key == "model_type" or (key.startswith("tie_") and value is not None):
            kept[key] = value
        elif depth and isinstance(value, dict) and (inner := _tying_settings(value, depth - 1)):
            kept[key] = inner
    return kept
