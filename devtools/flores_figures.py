"""`make figures`: measure FLORES-200 under each subword tokenizer, and write the figures."""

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
from tokviz.features.languages.tally import Measurement, Tally, packed_counts
from tokviz.files import flores
from tokviz.files.download import no_progress
from tokviz.runtime.jobs import JobRunner
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.recipe import Recipe
from tokviz.translations.parallel import Parallel, from_flores

_FOLDER = ASSETS / "languages" / "flores"
_LANGUAGES = 204
_LIBRARIES = (
    *("tiktoken", "tokenizers", "sentencepiece", "llama-models", "mistral-common"),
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


async def _measure(text: Parallel) -> dict[str, dict[str, Tally]]:
    jobs, measured = JobRunner(), {}
    try:
        for entry in catalogue.listed():
            if entry.is_subword:
                began = time.perf_counter()
                load_named(entry.name)  # Downloaded here, once.
                recipe = Recipe(entry.name, partial(load_named, entry.name))
                measured[entry.name] = await Measurement(text).run(jobs, recipe)
                print(f"{entry.name}: {time.perf_counter() - began:.0f} s", flush=True)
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
        entry = catalogue.entries()[name]
        vocabulary = entry.packaged or f"sha256:{entry.files[0].sha256}"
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
    files = flores.read(flores.fetch(no_progress), whole=True)
    if len(files) != _LANGUAGES:
        raise SystemExit(f"This copy of FLORES-200 has {len(files)} languages, not {_LANGUAGES}.")
    write_languages(list(files))
    text = from_flores(files)
    _write_figures(text, asyncio.run(_measure(text)))


if __name__ == "__main__":
    main()
