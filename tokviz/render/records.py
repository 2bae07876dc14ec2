"""Writes a split as JSON or CSV, in chunks, so that a large one is never held whole."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import numpy as np

from tokviz.render.cells import to_text
from tokviz.tokenizers.split import Split, Token

# Excel reads a CSV file as UTF-8 only if it begins with this mark.
_BYTE_ORDER_MARK = "\ufeff"
_CSV_COLUMNS = ("id", "piece", "start", "end", "kind", "inserted", "shared", "text", "bytes")
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "'")
_CONTROLS = {code: f"\\x{code:02X}" for code in range(32) if chr(code) not in "\t\n\r"}
_STRAY_BYTES = {0xDC00 + byte: f"\\x{byte:02X}" for byte in range(0x80, 0x100)}
_ESCAPES = _CONTROLS | _STRAY_BYTES
_CHUNK_TOKENS = 5_000
_REMEMBERED_TEMPLATES = 300_000


def _shown_id(token_id: int, has_ids: bool) -> int | None:
    """A negative id stands for a token whose real id is not published."""
    return token_id if has_ids and token_id >= 0 else None


def record(token: Token, *, has_ids: bool = True) -> dict[str, Any]:
    return {
        "id": _shown_id(token.id, has_ids),
        "piece": token.piece,
        "start": token.start,
        "end": token.end,
        "kind": token.kind,
        "inserted": token.inserted,
        "shared": token.shared,
    }


def json_chunks(split: Split, **more_fields: object) -> Iterator[str]:
    """The JSON is all ASCII, so that it is safe on any terminal and in any pipe."""
    yield f'{{"tokenizer": {json.dumps(split.engine.name)}, "count": {len(split)}, "tokens": ['
    yield from _json_records(split)
    yield "], " + json.dumps({"dropped": split.dropped.tolist(), **more_fields})[1:] + "\n"


def _json_records(split: Split) -> Iterator[str]:
    """Tokens with the same id and flags share a template, which lacks only their offsets."""
    spans, has_ids = split.spans, split.engine.has_ids
    templates: dict[int, str] = {}

    def template(index: int) -> str:
        (token,) = split.tokens(index, index + 1)
        written = json.dumps(record(token, has_ids=has_ids)).replace("%", "%%")
        # A piece cannot hold this text, since its quotes are escaped.
        offsets = f'"start": {token.start}, "end": {token.end}'
        return written.replace(offsets, '"start": %d, "end": %d')

    for first in range(0, len(split), _CHUNK_TOKENS):
        part = spans.part(slice(first, first + _CHUNK_TOKENS))
        keys = (part.ids.astype(np.int64) << 8 | part.flags).tolist()
        if len(templates) > _REMEMBERED_TEMPLATES:
            templates.clear()
        if missing := set(keys).difference(templates):
            places = dict(zip(keys, count(first)))
            templates.update((key, template(places[key])) for key in missing)
        offsets = np.column_stack((part.starts, part.ends)).ravel().tolist()
        yield (", " if first else "") + ", ".join(map(templates.__getitem__, keys)) % tuple(offsets)


def csv_chunks(split: Split) -> Iterator[str]:
    yield csv_text(_CSV_COLUMNS, [])
    for batch in split.batches():
        buffer = io.StringIO()
        csv.writer(buffer).writerows(_csv_row(split, token) for token in batch)
        yield buffer.getvalue()


def _csv_row(split: Split, token: Token) -> tuple[object, ...]:
    raw = split.data[token.start : token.end]
    marks = (token.kind, str(token.inserted).lower(), str(token.shared).lower())
    # With "0x" in front, a spreadsheet cannot take "31" or "1E" for a number.
    octets = "0x" + raw.hex().upper() if raw else ""
    piece, text = spreadsheet_text(token.piece), spreadsheet_text(to_text(raw))
    shown_id = _shown_id(token.id, split.engine.has_ids)
    return (shown_id, piece, token.start, token.end, *marks, text, octets)


def csv_text(
    columns: Iterable[str], rows: Iterable[Iterable[object]], *, for_pipe: bool = False
) -> str:
    """Writes a small table as CSV, with each value made safe for a spreadsheet."""
    lines = []
    for row in (columns, *(map(_csv_value, row) for row in rows)):
        # The writer quotes a cell's CR only if its own line end has one, so it always writes CRLF.
        csv.writer(buffer := io.StringIO()).writerow(row)
        lines.append(buffer.getvalue()[:-2] + "\n" if for_pipe else buffer.getvalue())
    return ("" if for_pipe else _BYTE_ORDER_MARK) + "".join(lines)


def _csv_value(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return spreadsheet_text(value) if isinstance(value, str) else value


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes before anything that a spreadsheet would run as a formula."""
    is_risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return ("'" if is_risky else "") + text.translate(_ESCAPES)
