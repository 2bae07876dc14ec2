"""`tokviz encode`."""

import argparse
import sys
from functools import cache

from tokviz._limits import MAX_COMPARED
from tokviz.cli import compare
from tokviz.errors import InputError
from tokviz.render.document import headline, remarks
from tokviz.render.records import json_chunks
from tokviz.render.terminal import terminal_chunks
from tokviz.runtime import terminal
from tokviz.runtime.terminal import add_file_arguments, read_source, wants_colour
from tokviz.tokenizers.catalogue import DEFAULT
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.summary import summarize


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument(
        "-t",
        "--tokenizer",
        action="append",
        metavar="NAME",
        help=f"a name from `tokviz list`, a model, a Hub owner/name or a path (default {DEFAULT}). "
        "Repeat it to compare tokenizers against the first",
    )
    parser.add_argument("--json", action="store_true", help="print ids, pieces and spans as JSON")
    parser.add_argument("--add-special", action="store_true", help="add the model's special tokens")
    parser.add_argument(
        "--parse-special", action="store_true", help="read special-token text as special tokens"
    )


def run(arguments: argparse.Namespace) -> None:
    names = arguments.tokenizer or [DEFAULT]
    if len(names) > MAX_COMPARED:
        raise InputError(f"At most {MAX_COMPARED} tokenizers can be compared at once.")
    load = cache(terminal.load)
    # A misspelt name should not wait for someone to finish typing, nor a large file for a download.
    if arguments.file == "-" and sys.stdin.isatty():
        for name in names:
            load(name)
    text = read_source(arguments)
    options = Options(arguments.add_special, arguments.parse_special)
    if len(names) > 1:
        rows = [compare.row_for(name, load, text, options) for name in names]
        compare.print_rows(rows, as_json=arguments.json, colour=wants_colour())
        return
    split = split_text(load(names[0]), text, options)
    if arguments.json:
        sys.stdout.writelines(json_chunks(split))
        return
    summary = summarize(split)
    sys.stdout.writelines(terminal_chunks(split, colour=wants_colour()))
    print(f"\n{split.engine.name}: {headline(summary)}")
    for line in remarks(summary):
        print(line)
