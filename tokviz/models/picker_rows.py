"""Lists the models as the picker's rows, which assets/shared/protocol.d.ts describes."""

from tokviz.models.listing import Model, models
from tokviz.tokenizers.model_names import names_of

_FAMILIES = {"GPT-6": "OpenAI", "Grok": "xAI"}


def model_rows(*, for_chat_only: bool = False) -> list[dict[str, object]]:
    """Each maker's models stand together, with those that are still ranked first."""
    listed = [m for m in models().values() if not (for_chat_only and m.framing.format == "bare")]
    families = list(dict.fromkeys(map(_family, listed)))
    listed.sort(key=lambda model: (families.index(_family(model)), not model.is_ranked))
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
