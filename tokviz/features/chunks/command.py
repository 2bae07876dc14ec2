"""`tokviz chunk`."""

import argparse
import sys
from typing import get_args

from tokviz.features.chunks.boundaries import Unit
from tokviz.features.chunks.cutting import Plan, chunk_text
from tokviz.features.chunks.view import chunk_lines
from tokviz.runtime import terminal
from tokviz.runtime.terminal import add_file_arguments, read_source


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    terminal.add_tokenizer_argument(parser)
    parser.add_argument(
        "--size", type=int, required=True, metavar="N", help="most tokens a chunk, special ones too"
    )
    parser.add_argument(
        "--overlap", type=int, default=0, metavar="N", help="most tokens to repeat (default 0)"
    )
    parser.add_argument(
        "--by", choices=get_args(Unit), default="tokens", help="where to cut (default tokens)"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    terminal.mute_native_libraries()
    plan = Plan(arguments.size, arguments.overlap, arguments.by)
    text = read_source(arguments)
    split, chunks = chunk_text(terminal.load(arguments.tokenizer), text, plan)
    sys.stdout.writelines(chunk_lines(split.data, chunks))
