"""Lists the models as the picker's rows, which assets/shared/protocol.d.ts describes."""

import re

from tokviz.models.listing import Model, models
from tokviz.tokenizers.model_names import names_of

_FAMILIES = {"GPT-6": "OpenAI", "Grok": "xAI"}


def model_rows(*, for_chat_only: bool = False) -> list[dict[str, object]]:
    """Each maker's models stand together, the newest first and the retired last."""
    listed = [m for m in models().values() if not (for_chat_only and m.framing.format == "bare")]
    families = list(dict.fromkeys(map(_family, listed)))
    listed.sort(key=lambda m: (families.index(_family(m)), not m.is_ranked, -_version(m)))
    return [
        {
            "key": model.key,
            "title": model.title,
            "family": _family(model),
            "models": [],
            "aliases": names_of(model.key),
            "algorithm": "estimated by proxies" if model.has_proxies else model.tokenizers[0],
            "tokenizer": model.tokenizers[0],
            "vocabSize": None,
            "downloadBytes": None,
        }
        for model in listed
    ]


def _family(model: Model) -> str:
    title = model.maker.title if model.maker else ""
    return _FAMILIES.get(title, title)


def _version(model: Model) -> float:
    found = re.search(r"(?<![\d.x])\d(\.\d)?(?![\dx])", model.title)
    return float(found[0]) if found else 0
