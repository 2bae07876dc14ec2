"""Columns that line up in a terminal."""

import os
import sys
from collections.abc import Container, Sequence

from wcwidth import wcswidth


def aligned_lines(rows: Sequence[Sequence[str]], right: Container[int]) -> list[str]:
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        space = " " * (widths[column] - wcswidth(cell))
        return space + cell if column in right else cell + space

    return ["  ".join(padded(cell, n) for n, cell in enumerate(row)).rstrip() for row in rows]


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or sys.stdout.isatty()
