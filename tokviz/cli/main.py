"""Argument parsing, and errors as one line on stderr."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from tokviz.cli import chat, chunk, encode, fetch, glitch, languages, lessons, listing, serve, train
from tokviz.errors import TokvizError, brief
from tokviz.files import settings


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"tokviz: {brief(message, 300)}. See `{self.prog} --help`.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tokviz",
        description="See how language models split text. With no command, serve the app.",
    )
    parser.add_argument("--version", action="version", version=f"tokviz {version('tokviz')}")
    serve.configure(parser)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")
    encode.configure(commands.add_parser("encode", help="split a file or standard input"))
    chat.configure(commands.add_parser("chat", help="count a whole chat request"))
    chunk.configure(commands.add_parser("chunk", help="cut a document to a token budget"))
    train.configure(commands.add_parser("train", help="learn a small vocabulary, step by step"))
    languages.configure(commands.add_parser("languages", help="compare what languages cost"))
    glitch.configure(commands.add_parser("glitch", help="rank a model's under-trained tokens"))
    fetch.configure(commands.add_parser("fetch", help="gather every file for use offline"))
    lessons.configure(commands.add_parser("lessons", help="check lessons, or print a worksheet"))
    listing.configure(commands.add_parser("list", help="show the catalogue of tokenizers"))
    for each in (parser, *commands.choices.values()):
        # No default, or a command's would overwrite the flag given before the command.
        each.add_argument(
            "--offline", action="store_true", default=argparse.SUPPRESS, help="download nothing"
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if "offline" in arguments:
        settings.go_offline()
    if isinstance(sys.stdout, io.TextIOWrapper):  # Pieces need more than a legacy code page.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except TokvizError as error:
        print(f"tokviz: {brief(error, 1000)}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # As in `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0
