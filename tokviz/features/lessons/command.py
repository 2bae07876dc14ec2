"""`tokviz lessons`."""

import argparse
import sys
from functools import cache
from pathlib import Path

from tokviz._wording import plural
from tokviz.errors import InputError, TokenizerError, TokvizError, brief
from tokviz.features.lessons.library import Entry, answer_to, library
from tokviz.features.lessons.worksheet import worksheet
from tokviz.runtime import terminal
from tokviz.runtime.questions import Answer
from tokviz.tokenizers.loading import load_named


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="your own lessons")
    parser.add_argument("--worksheet", metavar="NAME", help="print that lesson's worksheet as HTML")


def run(arguments: argparse.Namespace) -> None:
    load = cache(load_named)

    def answers(entry: Entry) -> list[Answer]:
        steps = entry.lesson.step
        links = [entry.lesson.further, *(each for s in steps for each in (s.widget, s.reveal))]
        names = [name for step in steps for name in step.question.tokenizer_names]
        if not arguments.worksheet:
            names += [name for link in links if link for name in link.tokenizer_names]
        try:
            engines = {name: load(name, terminal.download_progress) for name in names}
        except TokenizerError as error:
            raise InputError(f"{entry.file}: {error}") from error
        return [answer_to(entry, index, engines) for index in range(len(entry.lesson.step))]

    if arguments.folder and arguments.folder.is_file():
        raise InputError(f"Give the folder that {brief(arguments.folder.name)} is in.")
    found = library(arguments.folder or arguments.lessons)
    if arguments.worksheet and (arguments.worksheet in found.entries or not found.problems):
        entry = found.get(arguments.worksheet)
        print(worksheet(arguments.worksheet, entry.lesson, answers(entry)))
        return
    problems = list(found.problems)
    for key, entry in found.entries.items():
        if arguments.worksheet or (arguments.folder and not entry.is_own):
            continue
        try:
            lines = [f"  {n}. {each.text}" for n, each in enumerate(answers(entry), start=1)]
            print(f"{brief(key)}: {brief(entry.lesson.title)}", *lines, sep="\n")
        except TokvizError as error:
            problems.append(str(error))
    for problem in problems:
        print(brief(problem, 1000), file=sys.stderr)
    if problems:
        raise InputError(f"{plural(len(problems), 'mistake')} to correct before the class.")
    if arguments.folder and not any(entry.is_own for entry in found.entries.values()):
        raise InputError(f"{brief(arguments.folder)} has no .toml file.")
