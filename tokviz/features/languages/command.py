"""`tokviz languages`: from FLORES-200 or the user's translations to a table of premiums."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tokviz._wording import listing, percent, times
from tokviz.errors import InputError, brief
from tokviz.features.languages.downloads import CORE_FIELDS, core_row
from tokviz.features.languages.options import Options
from tokviz.features.languages.premium_panels import headline, tokens_cell
from tokviz.features.languages.study import Selection, Study
from tokviz.features.languages.tally import Measurement
from tokviz.files import bundles, flores
from tokviz.render.tables import Records
from tokviz.runtime.flags import add_flag
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.terminal import (
    add_tokenizer_argument,
    aligned_lines,
    check_not_printed_to,
    download_progress,
    load,
    status,
)
from tokviz.runtime.tokenizer_store import LoadedTokenizer, store_key
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import as_path, load_named_or_path, shown_name
from tokviz.tokenizers.recipe import Recipe
from tokviz.translations.naming import recognize
from tokviz.translations.own_text import from_files
from tokviz.translations.parallel import Parallel, read_flores
from tokviz.translations.registry import ENGLISH


def configure(parser: argparse.ArgumentParser) -> None:
    add_tokenizer_argument(parser, repeated="It may be repeated")
    parser.add_argument(
        "--corpus",
        action="extend",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a copy of FLORES-200, or your own translations: a table, locale files or a folder",
    )
    # Unlike a link's, these two may be names, which are looked up in the corpus.
    add_flag(parser, Options, "languages", metavar="A,B")
    add_flag(parser, Options, "reference", metavar="LANGUAGE")
    parser.add_argument("--encoding", help="your files' encoding, where it is not detected right")
    parser.add_argument("--csv", action="store_true", help="print CSV")


def run(arguments: argparse.Namespace) -> None:
    check_not_printed_to(*arguments.corpus or ())
    asyncio.run(_run(arguments))


async def _run(arguments: argparse.Namespace) -> None:
    jobs = JobRunner()
    try:
        study = Study(arguments.corpus and await _read(arguments.corpus, arguments.encoding, jobs))
        wanted = [each for each in (arguments.languages or "").split(",") if each.strip()]
        codes = list(dict.fromkeys(_code(study, each) for each in wanted)) or list(study.languages)
        selection = Selection.of(
            study, arguments.reference and _code(study, arguments.reference), codes
        )
        names = arguments.tokenizer or [catalogue.DEFAULT]
        names = list(dict.fromkeys(map(_tokenizer_key, names)))
        await _measure(selection, [name for name in names if not study.has(name)], jobs)
    finally:
        jobs.close()
    _print_remarks(selection, names, is_named=bool(arguments.reference))
    if arguments.csv:
        rows = [
            core_row(name, selection.premiums(name, intervals=True)[code])
            for name in names
            for code in codes
        ]
        sys.stdout.write(Records("", CORE_FIELDS, rows).csv(for_pipe=True))
    else:
        print("\n\n".join(_table(selection, name) for name in names))


async def _read(paths: Sequence[Path], encoding: str | None, jobs: JobRunner) -> Parallel:
    for path in paths:
        if not path.exists():
            raise InputError(f"Cannot read {brief(path)}: there is no such file or folder.")
    if len(paths) == 1 and flores.is_copy(paths[0]):
        return read_flores(paths[0], whole=False)
    return (await jobs.run(from_files, bundles.from_paths(paths), encoding))[0]


def _code(study: Study, name: str) -> str:
    found = recognize(name)
    for code in (name.strip(), found and found.code):
        if code and code in study.languages:
            return code
    raise InputError(
        f"There is no language “{brief(name, 40)}” in this corpus. "
        f"It has {listing(list(study.languages), 8)}."
    )


async def _measure(selection: Selection, names: Sequence[str], jobs: JobRunner) -> None:
    text = selection.study.own
    for name in names:
        recipe = Recipe(name, partial(load_named_or_path, name))
        tokenizer = LoadedTokenizer(load(name), recipe, catalogue.find(name))
        try:
            text = text or read_flores(flores.fetch(download_progress), whole=True)
            measurement = Measurement(text, selection.codes)
            work = asyncio.create_task(measurement.run(jobs, tokenizer))
            while not (await asyncio.wait([work], timeout=0.2))[0]:
                status(f"Measuring under {brief(name, 40)}: {measurement.share_done:.0%}")
        finally:
            status("")
        selection.study.add(name, brief(name), work.result())


def _print_remarks(selection: Selection, names: Sequence[str], *, is_named: bool) -> None:
    own = selection.study.own
    remarks = [*own.notes, *selection.text_caveats(names[0], selection.codes)] if own else []
    remarks += catalogue.tokenizer_caveats(names)
    if not is_named and selection.reference.code != ENGLISH:
        remarks.append(f"There is no English, so premiums are against {selection.reference.name}.")
    for line in remarks:
        print(f"tokviz: {line}", file=sys.stderr)


def _tokenizer_key(name: str) -> str:
    """A file that exists comes before the catalogue's tokenizer of the same name."""
    return shown_name(name) if as_path(name) else store_key(name)


def _table(selection: Selection, tokenizer: str) -> str:
    rows = [("LANGUAGE", "CODE", "TOKENS", "PREMIUM", "95% INTERVAL", "LOST", "")]
    ranked = selection.ranked(tokenizer)
    for each in ranked:
        warning = "may be too low" if each.is_flagged else ""
        rows.append(
            (
                each.language.name,
                each.language.code,
                tokens_cell(selection, each, ranked),
                times(each.usable) if each.usable else "-",
                each.interval if each.usable else "",
                percent(each.lost_share),
                "cannot be represented" if each.is_unable else warning,
            )
        )
    lines = aligned_lines(rows, right=range(2, 6))
    return "\n".join([headline(selection, tokenizer, selection.focus(tokenizer, None)), "", *lines])
