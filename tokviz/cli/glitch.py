"""`tokviz glitch`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args

from tokviz._wording import megabytes
from tokviz.analysis.glitch import verification
from tokviz.analysis.glitch.categories import CATEGORIES
from tokviz.analysis.glitch.subject import BUILT_IN, Source, Subject, shipped, source_of, surveyed
from tokviz.analysis.glitch.survey import Ranking, survey
from tokviz.cli.loading import download_progress, load, mute_native_libraries, status
from tokviz.cli.tables import aligned_lines
from tokviz.errors import InputError, TokenizerError, TokvizError, brief
from tokviz.files.checkpoints import Embeddings, Plan, in_folder
from tokviz.render.glitch.candidates import records, terminal_rows
from tokviz.render.glitch.phrases import MEASURE_NAMES, weakness


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help=f"{', '.join(BUILT_IN)}, a Hub owner/name, or a model's folder",
    )
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many (default 20)")
    parser.add_argument("--rank-by", choices=get_args(Ranking), default="indicator")
    parser.add_argument("--category", choices=(*CATEGORIES, "all"), default="ordinary")
    parser.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument(
        "--fresh", action="store_true", help="compute a built-in model's figures from its weights"
    )
    parser.add_argument(
        "--verify", action="store_true", help="ask the model to repeat each one (needs PyTorch)"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    mute_native_libraries()
    if arguments.top < 1:
        raise InputError("--top must be 1 or more.")
    if arguments.verify:
        verification.require_torch()
    name = arguments.model
    is_folder = name not in BUILT_IN and (name.startswith((".", "/", "~")) or Path(name).is_dir())
    source = (
        Source(name, brief(name), str(Path(name).expanduser())) if is_folder else source_of(name)
    )
    try:
        subject = _subject(source, is_folder=is_folder, fresh=arguments.fresh)
    except TokvizError as error:
        raise TokenizerError(f"Cannot examine {source.title}. {error}") from error
    category = None if arguments.category == "all" else arguments.category
    tokens = subject.survey.ranked(arguments.rank_by, category)[: arguments.top].tolist()
    if subject.engine is None and (arguments.verify or None in map(subject.text, tokens)):
        subject = replace(subject, engine=load(source.key))
    trials = []
    if arguments.verify and subject.engine and tokens:
        status("Asking the model…")
        trials = verification.verify(
            source.repo, source.revision, subject.engine, subject.survey, tokens
        )
        status("")
    for line in weakness(subject):
        print(f"tokviz: {line}", file=sys.stderr)
    table = records(subject, tokens, arguments.rank_by, trials)
    if arguments.csv:
        sys.stdout.write(table.csv(for_pipe=True))
        return
    measure = MEASURE_NAMES[subject.survey.measure(arguments.rank_by)]
    print(f"Candidates in {subject.title}, which are no proof of a fault. Ranked by: {measure}.\n")
    print(*aligned_lines(terminal_rows(subject, table), right=(0, 1)), sep="\n")


def _subject(source: Source, *, is_folder: bool, fresh: bool) -> Subject:
    if is_folder:
        if not Path(source.repo).is_dir():
            raise InputError("There is no such folder.")
        embeddings, engine = in_folder(Path(source.repo)), load(Path(source.repo))
    elif source.key in BUILT_IN and not fresh:
        return shipped(source.key)
    elif kept := source.hub.kept():
        embeddings, engine = kept, load(source.key)
    else:
        plan, engine = source.hub.plan(), load(source.key)
        embeddings = _download(source, plan)
    return surveyed(source.title, engine, embeddings, survey(engine, embeddings))


def _download(source: Source, plan: Plan) -> Embeddings:
    sizes = f"{megabytes(plan.tensor.size)} of {megabytes(plan.file_size)}"
    print(f"tokviz: downloading the embeddings alone, {sizes}.", file=sys.stderr)
    try:
        return source.hub.download(plan, download_progress)
    finally:
        status("")
