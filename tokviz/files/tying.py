"""Whether a model's config.json ties its output layer to its embeddings."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_FLAG = "tie_word_embeddings"
_MAX_DEPTH = 3


def declared_tying(config: Mapping[str, Any]) -> bool | None:
    """As transformers reads it, or as written for a model that it does not know. None is unsaid."""
    if "model_type" in config:
        # It refuses an unknown or unusual model with errors of many classes.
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
    """The others are left out, since transformers may refuse them or fetch what they name."""
    kept = {}
    for key, value in config.items():
        if key == "model_type" or (key.startswith("tie_") and value is not None):
            kept[key] = value
        elif depth and isinstance(value, dict) and (inner := _tying_settings(value, depth - 1)):
            kept[key] = inner
    return kept
