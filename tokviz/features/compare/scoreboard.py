"""The table of a comparison, worded once for the page, the downloads and the terminal."""

from collections.abc import Sequence
from typing import Any

from tokviz._wording import percent, rounded, signed
from tokviz.features.compare.comparison import Row, difference
from tokviz.render.records import csv_text

COLUMNS = {
    "Tokens": "All tokens, inserted ones included",
    "Against baseline": "The difference in tokens from the row chosen as the baseline",
    "Chars per token": "Unicode code points for each token",
    "Tokens per word": "Words lie between spaces, so scripts without spaces have no figure",
    "Unknown share": "Of the characters other than whitespace, those that became unknown tokens",
    "Round trip": "Whether decoding the tokens gives the text back",
    "Encode speed": "The library’s own encode call on this text, best of five on this server",
}
_FIELDS = (
    "tokenizer",
    "tokens",
    "baseline",
    "difference",
    "difference_share",
    "characters_per_token",
    "tokens_per_word",
    "unknown_tokens",
    "unknown_share",
    "lossless",
    "bytes_per_second",
    "error",
)


def figures(row: Row, baseline: Row) -> list[str]:
    """A value for each column but the speed, which is measured apart."""
    if (result := row.result) is None:
        return []
    ratios = (result.summary.counts.characters_per_token, result.tokens_per_word)
    return [
        f"{len(result.split):,}",
        "baseline" if row is baseline else _difference(row, baseline),
        *("–" if ratio is None else rounded(ratio, 2) for ratio in ratios),
        percent(result.unknown_share),
        "Exact" if result.summary.round_trip.lossless else "Lossy",
    ]


def _difference(row: Row, baseline: Row) -> str:
    match difference(row, baseline):
        case None:
            return "–"
        case (extra, share) if extra and share:
            return f"{signed(extra)} ({'+' if extra > 0 else '−'}{percent(abs(share))})"
        case (extra, _):
            return signed(extra)


def speed(bytes_per_second: float | None) -> str:
    """To two digits, which is more than a second run would repeat."""
    if bytes_per_second is None:
        return "–"
    return f"{float(f'{bytes_per_second / 1e6:.2g}'):,g} MB/s"


def bar_shares(rows: Sequence[Row]) -> list[float]:
    counts = [len(row.result.split) if row.result else 0 for row in rows]
    return [round(count / max(1, *counts), 4) for count in counts]


def record(row: Row, baseline: Row, bytes_per_second: float | None) -> dict[str, Any]:
    known: dict[str, Any] = {"tokenizer": row.name, "baseline": baseline.name, "error": row.error}
    if result := row.result:
        extra, share = difference(row, baseline) or (None, None)
        known |= {
            "tokens": len(result.split),
            "difference": extra,
            "difference_share": share,
            "characters_per_token": result.summary.counts.characters_per_token,
            "tokens_per_word": result.tokens_per_word,
            "unknown_tokens": result.unknown_tokens,
            "unknown_share": result.unknown_share,
            "lossless": result.summary.round_trip.lossless,
            "bytes_per_second": bytes_per_second and round(bytes_per_second),
        }
    return {field: known.get(field) for field in _FIELDS}


def table_csv(rows: Sequence[Row], baseline: Row, speeds: Sequence[float | None]) -> str:
    records = [record(row, baseline, each) for row, each in zip(rows, speeds, strict=True)]
    return csv_text(_FIELDS, [each.values() for each in records])
