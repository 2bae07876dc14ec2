"""What commands share: reading their input, loading with progress, and printing columns."""

import argparse
import os
import sys
from collections.abc import Container, Sequence
from pathlib import Path

from wcwidth import wcswidth

from tokviz._limits import MAX_TEXT_BYTES
from tokviz._wording import megabytes
from tokviz.errors import InputError, brief
from tokviz.files.paths import typed_path
from tokviz.files.text import decode_text, read_bytes
from tokviz.files.writing import is_same_file
from tokviz.tokenizers.catalogue import DEFAULT, assumption
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.loading import as_path, load_named_or_path

_STDIN, _STDOUT = 0, 1
_CLEAR_LINE = "\r\x1b[K"


def add_tokenizer_argument(
    parser: argparse.ArgumentParser, *, instead: str = "", repeated: str = ""
) -> None:
    """It is None when left out if something is used `instead`, or if it may be `repeated`."""
    kinds = "a model, a name from `tokviz list`, a Hub owner/name or a path"
    parser.add_argument(
        "-t",
        "--tokenizer",
        action="append" if repeated else "store",
        default=None if instead or repeated else DEFAULT,
        metavar="NAME",
        help=f"{kinds} (default {instead or DEFAULT}){repeated and f'. {repeated}'}",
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
        engine = load_named_or_path(name, download_progress)
    finally:
        status("")
    if not as_path(name) and (note := assumption(str(name))):
        print(f"tokviz: {note}", file=sys.stderr)
    return engine


def add_file_arguments(parser: argparse.ArgumentParser, what: str = "a text file") -> None:
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help=f"{what}, or - for standard input"
    )
    parser.add_argument("--encoding", help="the file's encoding, where it is not detected right")


def _read_standard_input() -> bytes:
    if sys.__stdin__ is None:
        raise InputError("Standard input is closed. Give a file to read.")
    try:
        return sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read standard input: {error.strerror}.") from error


def check_not_printed_to(*inputs: Path | int) -> None:
    if any(is_same_file(each, _STDOUT) for each in inputs):
        raise InputError("The output is sent to an input file. Send it to another file.")


def read_source(arguments: argparse.Namespace, output: Path | None = None) -> str:
    """It refuses a source that the command would write to, as `output` or as standard output."""
    path = None if arguments.file == "-" else typed_path(arguments.file)
    if output and is_same_file(path or _STDIN, output):
        raise InputError(f"{brief(output)} is the input, and would be lost. Give -o another path.")
    check_not_printed_to(path or _STDIN)
    if path:
        content, name = read_bytes(path, MAX_TEXT_BYTES), path.name
    else:
        content, name = _read_standard_input(), "The input"
    source = decode_text(content, name, arguments.encoding)
    if source.guessed:
        print(f"tokviz: read as {source.encoding}, a guess; see --encoding.", file=sys.stderr)
    return source.text


def aligned_lines(table: Sequence[Sequence[str]], right: Container[int]) -> list[str]:
    widths = [max(map(wcswidth, column)) for column in zip(*table, strict=True)]

    def padded(cell: str, column: int) -> str:
        space = " " * (widths[column] - wcswidth(cell))
        return space + cell if column in right else cell + space

    return ["  ".join(padded(cell, n) for n, cell in enumerate(row)).rstrip() for row in table]


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or sys.stdout.isatty()
