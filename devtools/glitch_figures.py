"""`make glitch`: survey and question the built-in models, and write assets/glitch."""

import json
from dataclasses import asdict
from datetime import date
from importlib.metadata import version
from typing import Any, get_args

import numpy as np

from tokviz._paths import ASSETS
from tokviz.features.glitch.model import FAMOUS, LISTED, spelling
from tokviz.features.glitch.survey import CANDIDATES, NEIGHBOURS, Ranking, Survey, survey
from tokviz.features.glitch.verification import verify
from tokviz.files.download import no_progress
from tokviz.files.tensors import Matrix
from tokviz.models.weights import BUILT_IN, source_of
from tokviz.tokenizers.loading import load_named

_BLOCK_ROWS = 1_000


def _all_neighbours(matrix: Matrix, found: Survey) -> dict[str, Any]:
    units = np.vstack(list(matrix.blocks())) / np.maximum(found.measures["norm"], 1e-12)[:, None]
    rows, cosines = [], []
    for first in range(0, len(units), _BLOCK_ROWS):
        block = units[first : first + _BLOCK_ROWS] @ units.T
        block[np.arange(len(block)), np.arange(len(block)) + first] = -2
        best = np.argpartition(block, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), 1), 1)
        rows.append(best.astype(np.uint16))
        cosines.append(np.take_along_axis(block, best, 1).astype(np.float16))
    return {"neighbours": np.vstack(rows), "cosines": np.vstack(cosines)}


def _write(name: str) -> None:
    source, engine = source_of(name), load_named(name)
    embeddings = source.hub.kept() or source.hub.download(source.hub.plan(), no_progress)
    found = survey(engine, embeddings)
    rankings = {found.measure(ranking): found.ranked(ranking) for ranking in get_args(Ranking)}
    trials = {
        measure: verify(source.repo, source.revision, engine, found, ids[:CANDIDATES].tolist())
        for measure, ids in rankings.items()
    }
    arrays: dict[str, Any] = {str(kind): values for kind, values in found.measures.items()}
    arrays |= {"categories": found.categories, **_all_neighbours(embeddings.matrix, found)}
    np.savez_compressed(ASSETS / "glitch" / f"{name}.npz", **arrays)

    famous = engine.encode_many([FAMOUS])[0].tolist()
    quoted = {
        *found.ranked()[:LISTED].tolist(),
        *(trial.candidate.token for each in trials.values() for trial in each),
        *(trial.control.token for each in trials.values() for trial in each),
        *famous * (len(famous) == 1),
    }
    record = {
        "command": "make glitch",
        "measured": date.today().isoformat(),
        "model": f"{source.repo}@{source.revision}",
        "libraries": {each: version(each) for each in ("numpy", "torch", "transformers")},
        "survey": {k: v for k, v in asdict(found).items() if k not in ("measures", "categories")},
        "quoted": {token: spelling(engine, token) for token in sorted(quoted)},
        "trials": {measure: [*map(asdict, each)] for measure, each in trials.items()},
    }
    (ASSETS / "glitch" / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")
    print(f"{name}: {len(found):,} rows", flush=True)


if __name__ == "__main__":
    for each in BUILT_IN:
        _write(each)
