"""Loading a tokenizer for a command, with progress where there is a terminal to show it."""

import argparse
import os
import sys
from pathlib import Path

from tokviz._wording import megabytes
from tokviz.errors import brief
from tokviz.tokenizers.catalogue import DEFAULT
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.loading import load_named_or_path

_CLEAR_LINE = "\r\x1b[K"


def add_tokenizer_argument(parser: argparse.ArgumentParser, default: str = DEFAULT) -> None:
    parser.add_argument(
        "-t",
        "--tokenizer",
        default=DEFAULT,
        metavar="NAME",
        help=f"a name from `tokviz list`, a model, a Hub owner/name or a path (default {default})",
    )


def mute_native_libraries() -> None:
    """Rust prints a panic straight to descriptor 2, before we can report it in one line."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def status(line: str) -> None:
    """A line that the next one replaces."""
    if sys.stderr.isatty():
        print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)


def download_progress(name: str, done: int, total: int | None) -> None:
    amount = megabytes(done) + (f" of {megabytes(total)}" if total else "")
    status(f"Downloading {brief(name)}: {amount}")


def load(name: str | Path) -> Engine:
    try:
        return load_named_or_path(name, download_progress)
    finally:
        status("")
