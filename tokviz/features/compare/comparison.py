"""From each tokenizer's split to the table that compares them, as figures, sentences and CSV."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tokviz._wording import joined, more_or_fewer, percent, rounded, signed, signed_percent
from tokviz.render.tables import Records
from tokviz.tokenizers.engine import caveats_of, splitting_errors
from tokviz.tokenizers.spans import UNKNOWN, char_start
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.summary import (
    UNKNOWN_SHARE_FLAGGED,
    Summary,
    has_spaced_words,
    unknown_characters,
)

# A count is flagged as too low if this share of the text is dropped. The one space or line end
# between two words is not held against it.
DROPPED_SHARE_FLAGGED = 0.05

_TIMED_BYTES = 50_000
_TIMED_RUNS = 5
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


@dataclass(frozen=True)
class Measured:
    split: Split
    summary: Summary
    tokens_per_word: float | None
    unknown_tokens: int
    unknown_share: float
    """Of the characters other than whitespace, those in unknown tokens."""
    drops_text: bool

    @property
    def misses_text(self) -> bool:
        return self.unknown_share > UNKNOWN_SHARE_FLAGGED

    @property
    def is_understated(self) -> bool:
        return self.misses_text or self.drops_text


@dataclass(frozen=True)
class Row:
    """One tokenizer of a comparison. With neither result nor error, it is still to come."""

    name: str
    title: str
    result: Measured | None = None
    error: str | None = None

    @property
    def is_aligned(self) -> bool:
        """A reconstruction's boundaries are not its model's, so only its count is compared."""
        return self.result is not None and self.result.split.engine.has_ids


def measured(split: Split, summary: Summary) -> Measured:
    words = summary.counts.words
    per_word = len(split) / words if words and has_spaced_words(split.text) else None
    unknown = int(np.count_nonzero(split.spans.flags & UNKNOWN))
    share = _unknown_share(split) if unknown else 0.0
    return Measured(split, summary, per_word, unknown, share, _drops_text(split))


def _drops_text(split: Split) -> bool:
    # What a reconstruction drops is free in the real count too.
    if split.engine.lossless or not split.engine.has_ids:
        return False
    starts, ends = split.dropped.T
    return int((ends - starts - 1).sum()) > DROPPED_SHARE_FLAGGED * len(split.data)


def _unknown_share(split: Split) -> float:
    visible = ~np.strings.isspace(np.frombuffer(split.text.encode("utf-32-le"), "<U1"))
    unknown = unknown_characters(split) & visible
    return int(np.count_nonzero(unknown)) / max(1, int(np.count_nonzero(visible)))


def encode_speeds(rows: Sequence[Row]) -> list[float | None]:
    """The rows are timed in turn, so that none slows another. A reconstruction is not timed."""
    return [_encode_speed(r.result.split) if r.result and r.is_aligned else None for r in rows]


def _encode_speed(split: Split) -> float | None:
    """Bytes a second in the library's own call, at best, on the opening of the text."""
    raw = split.data[: char_start(split.data, _TIMED_BYTES)]
    text, engine, laps = raw.decode(), split.engine, []
    with splitting_errors(engine):
        for _ in range(_TIMED_RUNS):
            began = time.perf_counter()
            engine.encode_bare(text)
            laps.append(time.perf_counter() - began)
    return len(raw) / min(laps) if raw and min(laps) else None


def baseline_of(rows: Sequence[Row], wanted: int = 0) -> Row:
    """A row that has failed gives way, so that its failure costs the others nothing."""
    return next((row for row in (*rows[wanted : wanted + 1], *rows) if not row.error), rows[0])


def difference(row: Row, baseline: Row) -> tuple[int, float | None] | None:
    """In tokens, and as a share of the baseline's."""
    if row.result is None or baseline.result is None:
        return None
    base = len(baseline.result.split)
    extra = len(row.result.split) - base
    return extra, extra / base if base else None


def finding(rows: Sequence[Row], baseline: Row) -> str | None:
    """The largest difference from the baseline, among the counts that can be trusted."""
    if baseline.result is None:
        return None
    others = [(row, row.result) for row in rows if row.result and row is not baseline]
    sound = [(row, result) for row, result in others if not result.is_understated]
    base = len(baseline.result.split)
    if not base or not sound or baseline.result.is_understated:
        return None
    row, result = max(sound, key=lambda each: abs(len(each[1].split) - base))
    count = len(result.split)
    if count == base:
        subject = f"{row.title} takes" if len(sound) == 1 else f"{len(sound)} others take"
        return f"{subject} as many tokens as {baseline.title}"
    if count >= 2 * base:
        return f"{row.title} takes {rounded(count / base, 1)}× the tokens of {baseline.title}"
    return f"{row.title} takes {more_or_fewer(count, base)} tokens than {baseline.title}"


def heading(rows: Sequence[Row], baseline: Row) -> str:
    return finding(rows, baseline) or "Tokens under each tokenizer"


def caveat(rows: Sequence[Row]) -> str:
    droppers = [row.title for row in rows if row.result and row.result.drops_text]
    verb = "drops" if len(droppers) == 1 else "drop"
    dropping = f"{joined(droppers)} {verb} indents, blank lines or marks instead of counting them."
    unaligned = [row.title for row in rows if row.result and not row.is_aligned]
    sentences = [
        count_caveat(rows),
        f"Only the count is compared for {joined(unaligned)}." if unaligned else "",
        dropping if droppers else "",
    ]
    return " ".join(filter(None, sentences))


def count_caveat(rows: Sequence[Row]) -> str:
    """Says where unknown text lowers a count, and where a count comes from a reconstruction."""
    own = caveats_of(row.result.split.engine for row in rows if row.result)
    return " ".join(filter(None, [_unknown_caveat(rows), *own]))


def _unknown_caveat(rows: Sequence[Row]) -> str:
    flagged = [
        f"{row.title} ({percent(row.result.unknown_share)})"
        for row in rows
        if row.result and row.result.misses_text
    ]
    counts = "that count" if len(flagged) == 1 else "those counts"
    sentence = f"Part of the text is unknown to {joined(flagged)}, so {counts} may be too low."
    return sentence if flagged else ""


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
        {True: "Exact", False: "Lossy", None: "–"}[result.summary.round_trip.lossless],
    ]


def _difference(row: Row, baseline: Row) -> str:
    match difference(row, baseline):
        case None:
            return "–"
        case (extra, share) if extra and share:
            return f"{signed(extra)} ({signed_percent(share)})"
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
    table = Records("Comparison", _FIELDS, [[*each.values()] for each in records])
    return table.with_caveats(
        [r.result.split.engine.caveat if r.result else "" for r in rows]
    ).csv()
