"""A split as JSON and CSV, made piece by piece so that a large one is never held whole."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from tokviz.render.cells import to_text
from tokviz.tokenizers.split import Split, Token

_T = TypeVar("_T")
_BATCH = 5_000
# It is how Excel knows that a file is UTF-8.
_BYTE_ORDER_MARK = "\ufeff"
_CSV_COLUMNS = ("id", "piece", "start", "end", "kind", "inserted", "shared", "text", "bytes")
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "'")
_CONTROLS = {code: f"\\x{code:02X}" for code in range(32) if chr(code) not in "\t\n\r"}
_STRAY_BYTES = {0xDC00 + byte: f"\\x{byte:02X}" for byte in range(0x80, 0x100)}
_ESCAPES = _CONTROLS | _STRAY_BYTES


def record(token: Token) -> dict[str, Any]:
    return {
        "id": token.id if token.id >= 0 else None,  # A stand-in, in an estimate.
        "piece": token.piece,
        "start": token.start,
        "end": token.end,
        "kind": token.kind,
        "inserted": token.inserted,
        "shared": token.shared,
    }


def json_chunks(split: Split, **more_fields: object) -> Iterator[str]:
    """ASCII only, so that it is safe on any terminal and in any pipe."""
    yield f'{{"tokenizer": {json.dumps(split.engine.name)}, "count": {len(split)}, "tokens": ['
    for number, batch in enumerate(_batches(split)):
        yield ", " * (number > 0) + json.dumps([record(token) for token in batch])[1:-1]
    yield "], " + json.dumps({"dropped": split.dropped.tolist(), **more_fields})[1:] + "\n"


def csv_chunks(split: Split) -> Iterator[str]:
    yield csv_text(_CSV_COLUMNS, [])
    for batch in _batches(split):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(_csv_row(split, token) for token in batch)
        yield buffer.getvalue()


def _csv_row(split: Split, token: Token) -> tuple[object, ...]:
    raw = split.data[token.start : token.end]
    marks = (token.kind, str(token.inserted).lower(), str(token.shared).lower())
    # With "0x" in front, a spreadsheet cannot take "31" or "1E" for a number.
    octets = "0x" + raw.hex().upper() if raw else ""
    piece, text = spreadsheet_text(token.piece), spreadsheet_text(to_text(raw))
    return (token.id, piece, token.start, token.end, *marks, text, octets)


def csv_text(
    columns: Iterable[str], rows: Iterable[Iterable[object]], *, for_pipe: bool = False
) -> str:
    """A small table, with each value made safe for a spreadsheet."""
    lines = []
    for row in (columns, *(map(_csv_value, row) for row in rows)):
        # Always written with CRLF: the writer quotes a cell's CR only if its own line end has one.
        csv.writer(buffer := io.StringIO()).writerow(row)
        lines.append(buffer.getvalue()[:-2] + "\n" if for_pipe else buffer.getvalue())
    return _BYTE_ORDER_MARK * (not for_pipe) + "".join(lines)


def _csv_value(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return spreadsheet_text(value) if isinstance(value, str) else value


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes before anything that a spreadsheet would run as a formula."""
    is_risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return "'" * is_risky + text.translate(_ESCAPES)


def _batches(items: Iterable[_T]) -> Iterator[list[_T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, _BATCH)):
        yield batch
