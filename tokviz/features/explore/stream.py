"""From a split to what each token decodes to as it arrives, for assets/explore/stream.js."""

from functools import partial
from typing import Any

from tokviz._limits import MAX_STREAMED_TOKENS
from tokviz.algorithms.streaming import Delivery, stream
from tokviz.render.blocks import part_at
from tokviz.render.markup import text_html
from tokviz.render.spelling import token_chips
from tokviz.tokenizers.engine import decoding_errors
from tokviz.tokenizers.spans import char_start
from tokviz.tokenizers.split import Split

# A token is cut at this length, which only the tokenizer of whole words can pass.
_SHOWN_CHARS = 600


def stream_answer(split: Split, token: int) -> dict[str, Any]:
    """The part of a long text that holds the token is streamed as if it were the whole."""
    tokens = part_at(token, MAX_STREAMED_TOKENS, partial(_cut, split))
    ids = split.spans.ids[tokens.start : tokens.stop].tolist()
    with decoding_errors(split.engine):
        deliveries = stream(ids, split.decode, split.engine.surface)
    was_held = [b"", *(delivery.held for delivery in deliveries)]
    part = (
        f"Streamed and searched: tokens {tokens.start + 1:,} to {tokens.stop:,} of {len(split):,}."
    )
    return {
        "tokens": [tokens.start, tokens.stop],
        "note": part if len(tokens) < len(split) else "",
        "deliveries": [
            {
                "tokenHtml": chip,
                "alone": delivery.alone[:_SHOWN_CHARS],
                "aloneHtml": _html(delivery.alone),
                "emitted": delivery.emitted[:_SHOWN_CHARS],
                "emittedHtml": _html(delivery.emitted),
                "held": delivery.held.hex(" ").upper(),
                "fault": _fault(delivery, held),
            }
            for chip, delivery, held in zip(
                token_chips(split, tokens), deliveries, was_held, strict=False
            )
        ],
    }


def _cut(split: Split, nominal: int) -> int:
    """A token at or just before `nominal` that begins a character."""
    if nominal >= len(split):
        return len(split)
    starts = split.spans.starts.data
    earlier = range(nominal, max(0, nominal - 20), -1)
    return next((i for i in earlier if char_start(split.data, starts[i]) == starts[i]), nominal)


def _html(text: str) -> str:
    shown = text_html(text[:_SHOWN_CHARS], reveal=False)
    return f"{shown}…" if len(text) > _SHOWN_CHARS else shown


def _fault(delivery: Delivery, was_held: bytes) -> str | None:
    """What goes wrong when this token is decoded alone."""
    alone, emitted, held = delivery
    if alone != emitted and (held or was_held) and "\ufffd" in alone:
        return "broken"
    # A character that was never finished comes out with the next token, which is not to blame.
    emitted = emitted.lstrip("\ufffd") if was_held and "\ufffd" not in alone else emitted
    if alone == emitted:
        return None
    return "space" if alone.lstrip() == emitted.lstrip() else "marker"
