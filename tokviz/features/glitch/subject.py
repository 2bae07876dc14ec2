"""A model under examination: shipped with tokviz, or surveyed from its weights."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from tokviz._paths import ASSETS, read_asset
from tokviz.features.glitch.survey import Measure, Survey, nearest
from tokviz.features.glitch.verification import Attempt, Trial
from tokviz.files.checkpoints import Embeddings
from tokviz.models.weights import source_of
from tokviz.tokenizers.engine import Engine

LISTED = 100
# Further down, the built-in models' rankings reach common words.
CANDIDATES = 50
FAMOUS = " SolidGoldMagikarp"


@dataclass(frozen=True, eq=False)
class Subject:
    title: str
    survey: Survey
    neighbours: Callable[[int], list[tuple[int, float]]]
    engine: Engine | None = None
    quoted: dict[int, str] = field(default_factory=dict)
    """The few tokens that the shipped figures name, for until the vocabulary is there."""
    trials: dict[Measure, list[Trial]] = field(default_factory=dict)
    """The model's answers for the top ordinary tokens of each ranking."""

    def text(self, token: int) -> str | None:
        return spelling(self.engine, token) if self.engine else self.quoted.get(token)

    @cached_property
    def texts(self) -> list[str | None]:
        return [*map(self.text, range(len(self.survey)))]

    @cached_property
    def ids_by_text(self) -> dict[str | None, list[int]]:
        found: dict[str | None, list[int]] = {}
        for token, text in enumerate(self.texts):
            found.setdefault(text, []).append(token)
        return found


def spelling(engine: Engine, token: int) -> str:
    """Bytes that are no part of a character are U+DC80 to U+DCFF."""
    piece = engine.piece(token)
    if piece is None or "##" in engine.piece_markers:
        return piece or ""
    return engine.surface(token).decode(errors="surrogateescape")


def surveyed(title: str, engine: Engine, embeddings: Embeddings, found: Survey) -> Subject:
    return Subject(
        title, found, partial(nearest, embeddings.matrix, found.measures["norm"]), engine
    )


@cache
def shipped(name: str, engine: Engine | None = None) -> Subject:
    """From assets/glitch, which `make glitch` measures."""
    record = json.loads(read_asset(f"glitch/{name}.json"))
    with np.load(ASSETS / "glitch" / f"{name}.npz") as stored:
        arrays = dict(stored)
    rows, cosines = arrays.pop("neighbours"), arrays.pop("cosines")
    found = Survey(categories=arrays.pop("categories"), measures=arrays, **record["survey"])
    return Subject(
        source_of(name).title,
        found,
        lambda token: list(zip(rows[token].tolist(), cosines[token].tolist(), strict=True)),
        engine,
        quoted={int(token): text for token, text in record["quoted"].items()},
        trials={
            measure: [Trial(Attempt(**t["candidate"]), Attempt(**t["control"])) for t in trials]
            for measure, trials in record["trials"].items()
        },
    )
