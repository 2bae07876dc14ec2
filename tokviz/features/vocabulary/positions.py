"""How a model brings in the order of tokens, as far as its config.json tells."""

from collections.abc import Mapping
from typing import Any, Literal

Scheme = Literal["learned", "sinusoidal", "rotary", "bias"]

_LEARNED = {"gpt2", "gpt_neo", "gpt_bigcode", "opt", "bart", "bert", "distilbert", "albert"}
_LEARNED |= {"roberta", "xlm-roberta", "electra", "whisper"}
_SINUSOIDAL = {"marian", "pegasus", "m2m_100", "xglm", "fsmt", "ctrl"}


def position_scheme(config: Mapping[str, Any]) -> Scheme | None:
    kind, stated = str(config.get("model_type")), config.get("position_embedding_type")
    if config.get("alibi") or kind in ("bloom", "mpt") or stated == "alibi":
        return "bias"
    if kind in ("t5", "mt5", "umt5"):
        return "bias"
    if (
        stated == "rotary"
        or kind == "llama"
        or any(key.startswith(("rope", "rotary")) for key in config)
    ):
        return "rotary"
    if config.get("sinusoidal_pos_embds") or kind in _SINUSOIDAL:
        return "sinusoidal"
    return "learned" if kind in _LEARNED and stated in (None, "absolute") else None
