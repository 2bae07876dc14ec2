"""Takes token ids, pasted or in a list, and returns their text."""

import re
from collections.abc import Sequence

import numpy as np

from tokviz._limits import MAX_PASTED_IDS, MAX_TEXT_BYTES, check_size
from tokviz.errors import InputError, brief
from tokviz.tokenizers.alignment import from_decoded
from tokviz.tokenizers.engine import Engine, library_errors, no_ids
from tokviz.tokenizers.spans import SPECIAL
from tokviz.tokenizers.split import Options, Split

# Python prints these around ids: `tensor(`, `np.int64(`, `dtype=int32`, `'input_ids':`.
_WRAPPING = re.compile(
    r"\b(?:tensor|array|np\.u?int\d\d)\(|\b(?:dtype|device)=[\w.:']+|[\"']?\binput_ids[\"']?\s*[:=]"
)
_ITEM = re.compile(r"[^\s,;\[\](){}]+")
_NUMBER = re.compile(r"-?[0-9]{1,18}")


def parse_ids(source: str) -> list[int]:
    """Read ids separated by commas, spaces or brackets: `[15339, 1917]`."""
    check_size(len(source), MAX_TEXT_BYTES, "The list of ids")
    ids = []
    for place, found in enumerate(_ITEM.finditer(_WRAPPING.sub(" ", source)), start=1):
        if place > MAX_PASTED_IDS:
            raise InputError(f"At most {MAX_PASTED_IDS:,} ids can be decoded at once.")
        if not _NUMBER.fullmatch(found[0]):
            raise InputError(
                f"“{brief(found[0], 30)}” (item {place:,}) is not a token id. "
                "Use whole numbers, separated by commas or spaces."
            )
        ids.append(int(found[0]))
    return ids


def decode_ids(engine: Engine, ids: Sequence[int]) -> bytes:
    if not engine.has_ids:
        raise InputError(f"{no_ids(engine.name, 'there is nothing to decode')} Choose another.")
    if engine.has_open_vocabulary and ids:
        raise InputError(
            f"{engine.name} has no fixed vocabulary, so its ids mean nothing without their text. "
            "Choose another tokenizer."
        )
    missing = {token_id for token_id in set(ids) if engine.piece(token_id) is None}
    for place, token_id in enumerate(ids if missing else (), start=1):
        if token_id in missing:
            in_range = 0 <= token_id < (engine.vocab_size or 0)
            reason = (
                "that id is unused" if in_range else f"it has {engine.vocab_size:,} ids, from 0"
            )
            raise InputError(f"Id {token_id} (item {place:,}) is not in {engine.name}: {reason}.")
    with library_errors(InputError, f"{engine.name} cannot decode these ids: {{cause}}."):
        return engine.decode(ids)


def split_ids(engine: Engine, ids: Sequence[int]) -> Split:
    """Places the given tokens on their decoded text, which is not encoded again."""
    data = decode_ids(engine, ids)
    spans = from_decoded(np.array(ids, np.int64), [engine.surface(i) for i in ids], data)
    spans.flags[np.isin(spans.ids, list(engine.specials.values()))] |= SPECIAL
    return Split(engine, data.decode(errors="replace"), data, spans, Options())
