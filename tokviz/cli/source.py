"""The text that a command is given, from a file or standard input."""

import argparse
import sys
from pathlib import Path

from tokviz._limits import MAX_TEXT_BYTES
from tokviz.errors import InputError, brief
from tokviz.files.paths import typed_path
from tokviz.files.text import decode_text, read_bytes
from tokviz.files.writing import is_same_file

_STDIN, _STDOUT = 0, 1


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
