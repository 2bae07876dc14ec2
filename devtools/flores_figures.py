"""`make figures`: measure FLORES-200 under each subword tokenizer, and write the figures."""

import argparse
import asyncio
import csv
import hashlib
import json
import time
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from functools import partial
from importlib.metadata import version

import numpy as np

from devtools import cldr
from tokviz._paths import ASSETS
from tokviz.features.languages.tally import Measurement, Tally, packed_counts, shipped_tallies
from tokviz.files import flores
from tokviz.files.download import no_progress
from tokviz.runtime.jobs import JobRunner
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.recipe import Recipe
from tokviz.translations.parallel import Parallel, from_flores

_FOLDER = ASSETS / "languages" / "flores"
_LANGUAGES = 204
_SUBWORD_NAMES = [entry.name for entry in catalogue.listed() if entry.is_subword]
_LIBRARIES = (
    *("tiktoken", "tokenizers", "sentencepiece", "llama-models", "mistral-common", "ctok"),
    *("langcodes", "language-data"),
)


def _write_table(name: str, rows: Iterable[dict[str, object]]) -> None:
    table = list(rows)
    with (_FOLDER / name).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(table[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(table)


def write_languages(codes: list[str]) -> None:
    _write_table(
        "languages.csv",
        (
            asdict(each)
            | {"regions": "; ".join(each.regions), "countries": "; ".join(each.countries)}
            | {"has_spaces": str(each.has_spaces).lower()}
            for each in cldr.describe(codes)
        ),
    )


def vocabulary_of(entry: catalogue.Entry) -> str:
    if entry.loader == "claude":
        return "ctok"
    return entry.packaged or f"sha256:{entry.files[0].sha256}"


async def _measure(text: Parallel, names: list[str], workers: int) -> dict[str, dict[str, Tally]]:
    """Measures the named tokenizers, or all if none is named. The rest keep their figures."""
    jobs, measured = JobRunner(workers), {}
    try:
        for name in _SUBWORD_NAMES:
            if names and name not in names:
                measured[name] = shipped_tallies(name)
                continue
            began = time.perf_counter()
            load_named(name)  # Downloaded here, once.
            recipe = Recipe(name, partial(load_named, name))
            measured[name] = await Measurement(text).run(jobs, recipe)
            print(f"{name}: {time.perf_counter() - began:.0f} s", flush=True)
    finally:
        jobs.close()
    return measured


def _write_figures(text: Parallel, measured: dict[str, dict[str, Tally]]) -> None:
    for old in _FOLDER.glob("*.xz"):
        old.unlink()
    files: dict[bytes, str] = {}
    tokenizers = {}
    for name, tallies in measured.items():
        packed = packed_counts(np.array([tally.tokens for tally in tallies.values()]))
        # Some tokenizers differ only in their special tokens, and share a file.
        (_FOLDER / files.setdefault(packed, f"{name}.xz")).write_bytes(packed)
        vocabulary = vocabulary_of(catalogue.entries()[name])
        tokenizers[name] = {"vocabulary": vocabulary, "counts": files[packed]}
    _write_table(
        "totals.csv",
        (
            {"tokenizer": name, "language": code, **tally.totals()._asdict()}
            for name, tallies in measured.items()
            for code, tally in tallies.items()
        ),
    )
    provenance = {
        "command": "make figures",
        "measured": date.today().isoformat(),
        "corpus": "FLORES-200 dev and devtest (NLLB Team et al. 2022), CC BY-SA 4.0",
        "sentences": text.rows,
        "sentences_sha256": hashlib.sha256(b"".join(text.columns.values())).hexdigest(),
        "method": "Each line is encoded alone and unchanged, with no special tokens.",
        "libraries": {name: version(name) for name in _LIBRARIES},
        "tokenizers": tokenizers,
    }
    (_FOLDER / "provenance.json").write_text(json.dumps(provenance, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="measure only these tokenizers")
    parser.add_argument("--workers", type=int, default=2, help="how many processes measure")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(_SUBWORD_NAMES):
        parser.error(f"the catalogue has no subword tokenizer called {min(unknown)}")
    files = flores.read(flores.fetch(no_progress), whole=True)
    if len(files) != _LANGUAGES:
        raise SystemExit(f"This copy of FLORES-200 has {len(files)} languages, not {_LANGUAGES}.")
    write_languages(list(files))
    text = from_flores(files)
    _write_figures(text, asyncio.run(_measure(text, arguments.names, arguments.workers)))


if __name__ == "__main__":
    main()
