"""Takes token ids, and returns what each gives when decoded alone and when decoded in a stream."""

import codecs
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Delivery(NamedTuple):
    alone: str
    """This is the token decoded with nothing around it."""
    emitted: str
    """An incremental decoder adds this to the text."""
    held: bytes
    """These bytes begin a character, and are kept back until the rest of it comes."""


def stream(
    ids: Sequence[int],
    decode: Callable[[Sequence[int]], bytes],
    surface: Callable[[int], bytes],
) -> list[Delivery]:
    """Each token is decoded after the one before it, and only what is new and whole goes out.

    >>> [d.emitted for d in stream(list("añ".encode()), bytes, lambda byte: bytes([byte]))]
    ['a', '', 'ñ']
    """

    def text_of(start: int, stop: int) -> str:
        return decode(ids[start:stop]).decode(errors="replace")

    utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
    deliveries = []
    context = settled = sent = 0
    for stop, token_id in enumerate(ids, start=1):
        utf8.decode(surface(token_id))
        held = utf8.getstate()[0] if stop < len(ids) else b""
        text = text_of(context, stop)
        whole = text.rstrip("\ufffd") if held else text
        deliveries.append(Delivery(text_of(stop - 1, stop), whole[sent:], held))
        sent = max(sent, len(whole))
        # Decoders strip spaces from the start of a text, so blank tokens are no context.
        if not held and (latest := text_of(settled, stop)).strip():
            context, settled, sent = settled, stop, len(latest)
    return deliveries
