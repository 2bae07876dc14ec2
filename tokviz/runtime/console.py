"""What the server prints. It goes on serving if that cannot be written."""

import sys
from contextlib import suppress


def say(*lines: str) -> None:
    with suppress(OSError):
        print(*lines, sep="\n", flush=True)


def warn(problem: str) -> None:
    with suppress(OSError):
        print(f"tokviz: {problem}", file=sys.stderr, flush=True)
