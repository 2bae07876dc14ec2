"""`tokviz encode`: from a text to its tokens, or to a comparison of several tokenizers."""

import argparse
import json
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import cache

from tokviz._limits import MAX_COMPARED
from tokviz.errors import InputError, TokvizError
from tokviz.features.compare.comparison import Row, baseline_of, encode_speeds, measured, record
from tokviz.features.compare.terminal import aligned_lines, table_lines
from tokviz.render.document import headline, remarks
from tokviz.render.records import json_chunks
from tokviz.render.terminal import terminal_chunks
from tokviz.runtime import terminal
from tokviz.runtime.flags import add_flag, options_from_flags
from tokviz.runtime.options import SpecialTokenOptions
from tokviz.runtime.terminal import add_file_arguments, read_source, wants_colour
from tokviz.tokenizers.catalogue import DEFAULT
from tokviz.tokenizers.engine import Engine, caveat_field
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.summary import summarize


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    terminal.add_tokenizer_argument(parser, repeated="Repeat it to compare with the first")
    parser.add_argument("--json", action="store_true", help="print ids, pieces and spans as JSON")
    add_flag(parser, SpecialTokenOptions, "add_special")
    add_flag(parser, SpecialTokenOptions, "parse_special")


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
    options = options_from_flags(SpecialTokenOptions, arguments).splitting
    if len(names) > 1:
        rows = [_row_for(name, load, text, options) for name in names]
        _print_rows(rows, as_json=arguments.json, colour=wants_colour())
        return
    split = split_text(load(names[0]), text, options)
    if arguments.json:
        sys.stdout.writelines(json_chunks(split, **caveat_field(split.engine)))
        return
    summary = summarize(split)
    sys.stdout.writelines(terminal_chunks(split, colour=wants_colour()))
    print(f"\n{split.engine.name}: {headline(summary)}")
    for line in remarks(summary):
        print(line)


def _row_for(name: str, load: Callable[[str], Engine], text: str, options: Options) -> Row:
    try:
        split = split_text(load(name), text, options)
        return Row(split.engine.name, split.engine.name, measured(split, summarize(split)))
    except TokvizError as error:
        return Row(name, name, error=str(error))


def _print_rows(rows: Sequence[Row], *, as_json: bool, colour: bool) -> None:
    """The rows that failed are reported after the others have been printed."""
    speeds = encode_speeds(rows)
    if as_json:
        _print_json(rows, speeds)
    elif any(row.result for row in rows):
        columns = shutil.get_terminal_size((100, 24)).columns
        for line in (*aligned_lines(rows, columns, colour=colour), *table_lines(rows, speeds)):
            print(line)
    sys.stdout.flush()
    if errors := [row.error for row in rows if row.error]:
        raise TokvizError(" ".join(dict.fromkeys(errors)))


def _print_json(rows: Sequence[Row], speeds: Sequence[float | None]) -> None:
    for index, (row, speed) in enumerate(zip(rows, speeds, strict=True)):
        sys.stdout.write("," if index else "[")
        if row.result:
            summary = record(row, baseline_of(rows), speed)
            del summary["tokenizer"], summary["error"]
            split = row.result.split
            sys.stdout.writelines(json_chunks(split, summary=summary, **caveat_field(split.engine)))
        else:
            print(json.dumps({"tokenizer": row.name, "error": row.error}))
    print("]")
