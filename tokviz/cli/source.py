"""The text that a command is given, from a file or standard input."""

import argparse
import sys
from pathlib import Path

from tokviz._limits import MAX_TEXT_BYTES
from tokviz.files.text import decode_text, read_bytes


def add_file_arguments(parser: argparse.ArgumentParser, what: str = "a text file") -> None:
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help=f"{what}, or - for standard input"
    )
    parser.add_argument("--encoding", help="the file's encoding, where it is not detected right")


def read_source(arguments: argparse.Namespace) -> str:
    if arguments.file == "-":
        content, name = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "The input"
    else:
        content, name = read_bytes(Path(arguments.file), MAX_TEXT_BYTES), Path(arguments.file).name
    source = decode_text(content, name, arguments.encoding)
    if source.guessed:
        print(f"tokviz: read as {source.encoding}, a guess; see --encoding.", file=sys.stderr)
    return source.text
