"""`tokviz train`."""

import argparse
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import get_args

from tokviz.files.paths import typed_path
from tokviz.files.writing import save
from tokviz.runtime.terminal import add_file_arguments, read_source

_STOPS = {
    "merges": "stop after N merges (default 100). For Unigram, N pieces beyond the characters",
    "vocab_size": "stop at a vocabulary of N symbols",
    "min_count": "merge only pairs that occur N times or more",
}


def _file_to_write(text: str) -> Path:
    if text == "-" or text.endswith(("/", os.sep)):
        raise argparse.ArgumentTypeError("give a file's name, such as tokenizer.json")
    return typed_path(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("-a", "--algorithm", choices=("bpe", "wordpiece", "unigram"), default="bpe")
    stops = parser.add_mutually_exclusive_group()
    for name, meaning in _STOPS.items():
        stops.add_argument("--" + name.replace("_", "-"), type=int, metavar="N", help=meaning)
    parser.add_argument(
        "--end-of-word", default="", metavar="MARKER", help="end each word with a symbol, such as _"
    )
    parser.add_argument(
        "--unit",
        choices=("characters", "bytes", "events"),
        default="characters",
        help="the opening symbols. Events lie between spaces, and a line is a word",
    )
    parser.add_argument(
        "--words",
        choices=("whitespace", "gpt2", "sentencepiece"),
        default="whitespace",
        help="how the text is cut into words",
    )
    parser.add_argument(
        "--prune",
        type=int,
        default=25,
        metavar="PERCENT",
        help="Unigram's share a round (default 25)",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the steps and vocabulary as JSON"
    )
    parser.add_argument(
        "-o", "--output", type=_file_to_write, metavar="PATH", help="save a tokenizer.json"
    )


def run(arguments: argparse.Namespace) -> None:
    # Here, so that the other commands start without loading the trainers.
    from tokviz.features.train.records import training_lines, training_record
    from tokviz.features.train.tokenizer_file import tokenizer_json
    from tokviz.features.train.training import Setup, Stop, train

    setup = Setup(arguments.algorithm, arguments.unit, arguments.words, arguments.end_of_word)
    setup = replace(setup, prune_share=arguments.prune / 100)
    for stop in get_args(Stop):
        if (limit := getattr(arguments, stop)) is not None:
            setup = replace(setup, stop=stop, limit=limit)
    training = train(read_source(arguments, arguments.output), setup)
    if arguments.output:
        save(arguments.output, tokenizer_json(training).encode())
    if arguments.json:
        print(json.dumps(training_record(training)))
    else:
        print(*training_lines(training), sep="\n")
