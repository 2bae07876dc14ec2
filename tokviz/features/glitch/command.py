"""`tokviz glitch`: from a model's name or folder to its least trained tokens."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from tokviz._wording import megabytes
from tokviz.errors import InputError, TokenizerError, TokvizError, brief
from tokviz.features.glitch import verification
from tokviz.features.glitch.model import (
    MEASURE_NAMES,
    SurveyedModel,
    plain,
    shipped,
    surveyed,
    weakness,
)
from tokviz.features.glitch.options import Options
from tokviz.features.glitch.survey import survey
from tokviz.features.glitch.tables import records
from tokviz.files.checkpoints import in_folder
from tokviz.models.weights import BUILT_IN, Source, source_of
from tokviz.render.invisibles import as_plain_text
from tokviz.render.tables import Records
from tokviz.runtime.flags import add_flag, options_from_flags
from tokviz.runtime.terminal import aligned_lines, download_progress, load, status
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.loading import as_path, load_named, shown_name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help=f"{', '.join(BUILT_IN)}, a Hub owner/name, or a model's folder",
    )
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many (default 20)")
    add_flag(parser, Options, "rank", "--rank-by")
    add_flag(parser, Options, "category")
    parser.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument(
        "--fresh", action="store_true", help="compute a built-in model's figures from its weights"
    )
    parser.add_argument(
        "--verify", action="store_true", help="ask the model to repeat each one (needs PyTorch)"
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.top < 1:
        raise InputError("--top must be 1 or more.")
    if arguments.verify:
        verification.require_torch()
    name = arguments.model
    folder = as_path(name)
    source = Source(name, brief(shown_name(name)), str(folder)) if folder else source_of(name)
    try:
        model = _model(source, folder, fresh=arguments.fresh)
    except TokvizError as error:
        raise TokenizerError(f"Cannot examine {source.title}. {error}") from error
    options = options_from_flags(Options, arguments)
    tokens = model.survey.ranked(options.rank, options.only)[: arguments.top].tolist()
    if model.engine is None and (arguments.verify or None in map(model.text, tokens)):
        model = replace(model, engine=_tokenizer(source))
    trials = []
    if arguments.verify and model.engine and tokens:
        status("Asking the model…")
        trials = verification.verify(
            source.repo, source.revision, model.engine, model.survey, tokens
        )
        status("")
    for line in weakness(model):
        print(f"tokviz: {line}", file=sys.stderr)
    table = records(model, tokens, options.rank, trials)
    if arguments.csv:
        sys.stdout.write(table.csv(for_pipe=True))
        return
    measure = MEASURE_NAMES[model.survey.measure(options.rank)]
    print(f"Candidates in {model.title}, which are no proof of a fault. Ranked by: {measure}.\n")
    print(*aligned_lines(_terminal_rows(model, table), right=(0, 1)), sep="\n")


def _model(source: Source, folder: Path | None, *, fresh: bool) -> SurveyedModel:
    if folder:
        if not os.path.isdir(folder):  # noqa: PTH112
            raise InputError("There is no such folder. Give the folder that holds the model.")
        engine = load(folder)
        embeddings = in_folder(folder, engine.vocab_size)
    elif source.key in BUILT_IN and not fresh:
        return shipped(source.key)
    elif kept := source.hub.kept():
        embeddings, engine = kept, _tokenizer(source)
    else:
        plan, engine = source.hub.plan(), _tokenizer(source)
        sizes = f"{megabytes(plan.tensor.size)} of {megabytes(plan.file_size)}"
        print(f"tokviz: downloading the embeddings alone, {sizes}.", file=sys.stderr)
        try:
            embeddings = source.hub.download(plan, download_progress)
        finally:
            status("")
    return surveyed(source.title, engine, embeddings, survey(engine, embeddings))


def _tokenizer(source: Source) -> Engine:
    """It is loaded by name, since a local folder may have the name of the model's tokenizer."""
    try:
        return load_named(source.key, download_progress)
    finally:
        status("")


def _terminal_rows(model: SurveyedModel, table: Records) -> list[list[str]]:
    rows = [[field.upper() for field in table.fields]]
    for row in table.rows:
        cells = dict(zip(table.fields, row, strict=True))
        for field, source in (("token", "id"), ("control_token", "control_id")):
            if field in cells:
                cells[field] = plain(model, int(str(cells[source])))
        if "answer" in cells:
            cells["answer"] = f"“{as_plain_text(str(cells['answer']))}”"
        rows.append([*map(str, cells.values())])
    return rows
