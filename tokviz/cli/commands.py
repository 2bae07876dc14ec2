"""From the arguments to the command that they name."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from tokviz.cli import encode, fetch, listing
from tokviz.errors import TokvizError, brief
from tokviz.features.chat import command as chat
from tokviz.features.chunks import command as chunk
from tokviz.features.glitch import command as glitch
from tokviz.features.languages import command as languages
from tokviz.features.lessons import command as lessons
from tokviz.features.train import command as train
from tokviz.files import settings
from tokviz.hosts.streamlit import serve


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
        each.add_argument(
            "--data-dir",
            default=argparse.SUPPRESS,
            metavar="DIR",
            help="look first in this folder, such as one from `tokviz fetch`",
        )
    return parser


def run(argv: Sequence[str] | None) -> None:
    arguments = _parser().parse_args(argv)
    if "offline" in arguments:
        settings.go_offline()
    if "data_dir" in arguments:
        settings.use_data_dir(arguments.data_dir)
    if arguments.run is serve.run:
        serve.run(arguments)
        return
    if sys.__stdout__ is None:
        raise TokvizError("Standard output is closed, so the result has nowhere to go.")
    try:
        arguments.run(arguments)
    except TokvizError as error:
        raise TokvizError(settings.with_data_dir_problem(str(error))) from error
    if problem := settings.data_dir_problem():
        print(f"tokviz: {problem}", file=sys.stderr)
