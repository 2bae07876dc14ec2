"""The work of `tokviz languages`: reading the corpus, measuring it, and printing."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tokviz._wording import listing, percent, times
from tokviz.errors import InputError, brief
from tokviz.features.languages.evidence import text_caveats
from tokviz.features.languages.measuring import Measurement
from tokviz.features.languages.phrases import interval
from tokviz.features.languages.ranking import headline, tokens_cell
from tokviz.features.languages.records import CORE_FIELDS, core_row
from tokviz.features.languages.study import Scene, Study
from tokviz.files import bundles, flores
from tokviz.files.translations.naming import recognize
from tokviz.files.translations.own_text import from_files
from tokviz.files.translations.parallel import Parallel, read_flores
from tokviz.files.translations.registry import ENGLISH
from tokviz.render.tables import Records
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.terminal import (
    aligned_lines,
    download_progress,
    load,
    status,
)
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import as_path, load_named_or_path, shown_name
from tokviz.tokenizers.recipe import Recipe


def run(arguments: argparse.Namespace) -> None:
    asyncio.run(_run(arguments))


async def _run(arguments: argparse.Namespace) -> None:
    jobs = JobRunner()
    try:
        study = (
            Study(await _read(arguments.corpus, arguments.encoding, jobs))
            if arguments.corpus
            else Study()
        )
        wanted = [each for each in (arguments.languages or "").split(",") if each.strip()]
        codes = list(dict.fromkeys(_code(study, each) for each in wanted)) or list(study.languages)
        scene = Scene.of(study, arguments.reference and _code(study, arguments.reference), codes)
        names = arguments.tokenizer or [catalogue.DEFAULT]
        names = list(dict.fromkeys(map(_tokenizer_key, names)))
        await _measure(scene, [name for name in names if not study.has(name)], jobs)
    finally:
        jobs.close()
    _print_remarks(scene, names[0], is_named=bool(arguments.reference))
    if arguments.csv:
        rows = [
            core_row(name, scene.everyone(name, intervals=True)[code])
            for name in names
            for code in codes
        ]
        sys.stdout.write(Records("", CORE_FIELDS, rows).csv(for_pipe=True))
    else:
        print("\n\n".join(_table(scene, name) for name in names))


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


async def _measure(scene: Scene, names: Sequence[str], jobs: JobRunner) -> None:
    text = scene.study.own
    for name in names:
        engine = load(name)
        try:
            text = text or read_flores(flores.fetch(download_progress), whole=True)
            measurement = Measurement(text, scene.codes)
            recipe = Recipe(name, partial(load_named_or_path, name))
            work = asyncio.create_task(measurement.run(jobs, recipe, engine))
            while not (await asyncio.wait([work], timeout=0.2))[0]:
                status(f"Measuring under {brief(name, 40)}: {measurement.share_done:.0%}")
        finally:
            status("")
        scene.study.add(name, brief(name), work.result())


def _print_remarks(scene: Scene, tokenizer: str, *, is_named: bool) -> None:
    remarks = list(scene.study.own.notes if scene.study.own else ())
    remarks += text_caveats(scene, tokenizer, scene.codes) * bool(scene.study.own)
    if not is_named and scene.reference.code != ENGLISH:
        remarks.append(f"There is no English, so premiums are against {scene.reference.name}.")
    for line in remarks:
        print(f"tokviz: {line}", file=sys.stderr)


def _tokenizer_key(name: str) -> str:
    """A file that exists comes before the catalogue's tokenizer of the same name."""
    if as_path(name):
        return shown_name(name)
    return entry.name if (entry := catalogue.find(name)) else name


def _table(scene: Scene, tokenizer: str) -> str:
    rows = [("LANGUAGE", "CODE", "TOKENS", "PREMIUM", "95% INTERVAL", "LOST", "")]
    ranked = scene.ranked(tokenizer)
    for each in ranked:
        rows.append(
            (
                each.language.name,
                each.language.code,
                tokens_cell(scene, each, ranked),
                times(each.usable) if each.usable else "-",
                interval(each) if each.usable else "",
                percent(each.lost_share),
                "cannot be represented" if each.is_unable else "may be too low" * each.is_flagged,
            )
        )
    lines = aligned_lines(rows, right=range(2, 6))
    return "\n".join([headline(scene, tokenizer, scene.focus(tokenizer, None)), "", *lines])
