"""Small helpers for the sentences that users read."""

from collections.abc import Sequence

from tokviz._limits import MB


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listing(items: Sequence[str], limit: int = 3) -> str:
    """`a, b, c and 2 more`."""
    shown = ", ".join(items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def megabytes(size: int) -> str:
    return f"{size / MB:.1f} MB"
