"""`tokviz train`: from a corpus to each step as a line or as JSON, and to a tokenizer.json."""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tokviz._wording import plural
from tokviz.features.train.options import Options
from tokviz.features.train.tokenizer_file import tokenizer_json
from tokviz.features.train.training import TITLES, MergeTraining, Training, UnigramTraining, train
from tokviz.files.paths import typed_path
from tokviz.files.writing import save
from tokviz.render.invisibles import as_plain_text
from tokviz.runtime.flags import add_flag
from tokviz.runtime.terminal import add_file_arguments, read_source


def _file_to_write(text: str) -> Path:
    if text == "-" or text.endswith(("/", os.sep)):
        raise argparse.ArgumentTypeError("give a file's name, such as tokenizer.json")
    return typed_path(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    add_flag(parser, Options, "algorithm", "-a", "--algorithm")
    stops = parser.add_mutually_exclusive_group()
    # With the number 100 as its default, argparse would let `--merges 100` go with the other two.
    add_flag(stops, Options, "merges", metavar="N", default="100")
    add_flag(stops, Options, "vocab_size", metavar="N")
    add_flag(stops, Options, "min_count", metavar="N")
    add_flag(parser, Options, "marker", "--end-of-word", metavar="MARKER", default="")
    add_flag(parser, Options, "unit")
    add_flag(parser, Options, "words")
    add_flag(parser, Options, "prune", metavar="PERCENT")
    parser.add_argument(
        "--json", action="store_true", help="print the steps and vocabulary as JSON"
    )
    parser.add_argument(
        "-o", "--output", type=_file_to_write, metavar="PATH", help="save a tokenizer.json"
    )


def run(arguments: argparse.Namespace) -> None:
    # `train` refuses a number that is out of range, and its message gives the range.
    setup = Options.model_construct(**vars(arguments)).setup()
    training = train(read_source(arguments, arguments.output), setup)
    if arguments.output:
        save(arguments.output, tokenizer_json(training).encode())
    if arguments.json:
        print(json.dumps(training_record(training)))
    else:
        print(*_lines(training), sep="\n")


def training_record(training: Training) -> dict[str, Any]:
    name = training.corpus.name
    record: dict[str, Any] = {"algorithm": training.setup.algorithm}
    if isinstance(training, UnigramTraining):
        record["steps"] = _unigram_steps(training)
        record["scores"] = list(training.vocabulary.values())
    else:
        record["steps"] = _merge_steps(training)
    return record | {
        "vocabulary": list(map(name, training.vocabulary)),
        "stopped": training.stopped,
    }


def _merge_steps(training: MergeTraining) -> list[dict[str, Any]]:
    name, length, steps = training.corpus.name, training.corpus.length, []
    for step in training.steps:
        pair, length = step.winner, length - step.merged
        record = {"left": name(pair.left), "right": name(pair.right), "count": pair.occurrences}
        scored = {
            "score": pair.score,
            "left_count": pair.left_count,
            "right_count": pair.right_count,
        }
        outcome = {"symbol": name(step.symbol), "ties": step.ties - 1, "corpus_length": length}
        steps.append(record | (scored if training.setup.prefix else {}) | outcome)
    return steps


def _unigram_steps(training: UnigramTraining) -> list[dict[str, Any]]:
    return [
        {
            "kind": frame.kind,
            "vocab_size": len(training.scores(frame)),
            "log_likelihood": frame.likelihood,
            "pruned": [
                {"piece": training.corpus.name(training.pieces[i]), "loss": float(frame.figures[i])}
                for i in frame.pruned
            ],
        }
        for frame in training.frames
        if frame.kind != "loss"
    ]


def _lines(training: Training) -> Iterator[str]:
    record = training_record(training)
    for number, step in enumerate(record["steps"], start=1):
        yield _unigram_line(step) if "kind" in step else f"{number:>4}  {_merge_line(step)}"
    if "scores" in record:
        pieces = sorted(zip(record["scores"], record["vocabulary"], strict=True), reverse=True)
        yield ""
        yield from (f"{score:>10.3f}  {_shown(piece)}" for score, piece in pieces)
    size = plural(len(record["vocabulary"]), "symbol")
    yield f"\n{TITLES[training.setup.algorithm]}: {size}. {training.stopped}"


def _merge_line(step: dict[str, Any]) -> str:
    left, right, symbol = (_shown(step[key]) for key in ("left", "right", "symbol"))
    figure = f"{step['count']:,}"
    if "score" in step:
        figure += f" / ({step['left_count']:,} × {step['right_count']:,}) = {step['score']:.4g}"
    tie = f", the first of {step['ties'] + 1:,} that tie" if step["ties"] else ""
    return f"{left} + {right} → {symbol}  ({figure}{tie})"


def _unigram_line(step: dict[str, Any]) -> str:
    action = {"seed": "seed", "em": "EM", "prune": f"prune {len(step['pruned']):,}"}[step["kind"]]
    size = plural(step["vocab_size"], "piece")
    return f"{action:<12}{size:>14}  log-likelihood {step['log_likelihood']:,.2f}"


def _shown(symbol: str) -> str:
    return as_plain_text(symbol, reveal=True)
