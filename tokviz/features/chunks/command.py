"""`tokviz chunk`: from a document to its chunks as JSON Lines."""

import argparse
import sys

from tokviz.features.chunks.cutting import chunk_text
from tokviz.features.chunks.options import Options
from tokviz.features.chunks.view import chunk_lines
from tokviz.runtime import terminal
from tokviz.runtime.flags import add_flag, options_from_flags


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_file_arguments(parser)
    terminal.add_tokenizer_argument(parser)
    add_flag(parser, Options, "size", metavar="N", required=True)
    add_flag(parser, Options, "overlap", metavar="N", default="0")
    add_flag(parser, Options, "by", default="tokens")


def run(arguments: argparse.Namespace) -> None:
    plan = options_from_flags(Options, arguments).plan()
    text = terminal.read_source(arguments)
    split, chunks = chunk_text(terminal.load(arguments.tokenizer), text, plan)
    if split.engine.caveat:
        print(f"tokviz: {split.engine.caveat}", file=sys.stderr)
    sys.stdout.writelines(chunk_lines(split.data, chunks))
