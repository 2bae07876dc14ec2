"""From the arguments to the command that they name.

A command is a module with `configure(parser)` and `run(arguments)`. A feature has one in its
command.py if its package gives the command's name and summary as `COMMAND`.
"""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from tokviz import features
from tokviz.errors import TokvizError, brief
from tokviz.files import settings
from tokviz.hosts.streamlit import serve
from tokviz.runtime import terminal


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"tokviz: {brief(message, 300)}. See `{self.prog} --help`.\n")


def _commands() -> Iterator[tuple[str, str, str]]:
    """Each one's module, name and summary."""
    yield "tokviz.cli.encode", "encode", "split a file or standard input"
    for package in (import_module(f"tokviz.features.{name}") for name in features.NAMES):
        if hasattr(package, "COMMAND"):
            name, summary = package.COMMAND
            yield f"{package.__name__}.command", name, summary
    yield "tokviz.cli.fetch", "fetch", "gather every file for use offline"
    yield "tokviz.cli.prices", "prices", "show the models with their prices, or update those"
    yield "tokviz.cli.listing", "list", "show the catalogue of tokenizers"


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tokviz",
        description="See how language models split text. With no command, serve the app.",
    )
    parser.add_argument("--version", action="version", version=f"tokviz {version('tokviz')}")
    serve.configure(parser)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")
    for module_name, name, summary in _commands():
        own = commands.add_parser(name, help=summary)
        if name in argv:  # Importing every command would slow the start of each.
            module = import_module(module_name)
            module.configure(own)
            own.set_defaults(run=module.run, parser=own)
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


def parse(argv: Sequence[str]) -> argparse.Namespace:
    return _parser(argv).parse_args(argv)


def run(arguments: argparse.Namespace) -> None:
    # The flags are put in the environment, so that worker processes follow them too.
    if "offline" in arguments:
        os.environ["TOKVIZ_OFFLINE"] = "1"
    if "data_dir" in arguments:
        os.environ["TOKVIZ_DATA_DIR"] = arguments.data_dir
    if arguments.run is serve.run:
        serve.run(arguments)
        return
    if sys.__stdout__ is None:
        raise TokvizError("Standard output is closed, so the result has nowhere to go.")
    terminal.mute_native_libraries()
    try:
        arguments.run(arguments)
    except argparse.ArgumentError as error:
        arguments.parser.error(str(error))
    except TokvizError as error:
        raise TokvizError(settings.with_data_dir_problem(str(error))) from error
    if problem := settings.data_dir_problem():
        print(f"tokviz: {problem}", file=sys.stderr)
