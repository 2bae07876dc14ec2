"""`SurveyedModel`, from shipped figures or from weights, and how its tokens are found and named."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from tokviz._paths import ASSETS, read_asset
from tokviz.features.glitch.survey import Measure, Survey, nearest
from tokviz.features.glitch.verification import Attempt, Trial
from tokviz.files.checkpoints import Embeddings
from tokviz.models.weights import source_of
from tokviz.render.invisibles import as_plain_text
from tokviz.tokenizers.engine import Engine

LISTED = 100
FAMOUS = " SolidGoldMagikarp"
_MATCHES = 8
MEASURE_NAMES: dict[Measure, str] = {
    "norm": "L2 norm",
    "unused": "Cosine distance to the unused rows",
    "centroid": "Distance to the centroid",
}
_SHOWN_CHARS = 24


@dataclass(frozen=True, eq=False)
class SurveyedModel:
    title: str
    survey: Survey
    neighbours: Callable[[int], list[tuple[int, float]]]
    engine: Engine | None = None
    quoted: dict[int, str] = field(default_factory=dict)
    """The texts that ship with the figures. They are shown until the vocabulary has loaded."""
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
    """A token's text. Bytes that are no part of a character become U+DC80 to U+DCFF."""
    piece = engine.piece(token)
    if piece is None or "##" in engine.piece_markers:
        return piece or ""
    return engine.surface(token).decode(errors="surrogateescape")


def surveyed(title: str, engine: Engine, embeddings: Embeddings, survey: Survey) -> SurveyedModel:
    return SurveyedModel(
        title, survey, partial(nearest, embeddings.matrix, survey.measures["norm"]), engine
    )


@cache
def shipped(name: str, engine: Engine | None = None) -> SurveyedModel:
    """A built-in model, read from the figures that `make glitch` writes to assets/glitch."""
    record = json.loads(read_asset(f"glitch/{name}.json"))
    with np.load(ASSETS / "glitch" / f"{name}.npz") as stored:
        arrays = dict(stored)
    rows, cosines = arrays.pop("neighbours"), arrays.pop("cosines")
    survey = Survey(categories=arrays.pop("categories"), measures=arrays, **record["survey"])
    return SurveyedModel(
        source_of(name).title,
        survey,
        lambda token: list(zip(rows[token].tolist(), cosines[token].tolist(), strict=True)),
        engine,
        quoted={int(token): text for token, text in record["quoted"].items()},
        trials={
            measure: [Trial(Attempt(**t["candidate"]), Attempt(**t["control"])) for t in trials]
            for measure, trials in record["trials"].items()
        },
    )


def matches(model: SurveyedModel, query: str) -> list[int]:
    """Exact matches come first, with or without a space, then an id, then partial matches."""
    wanted, texts = query.strip().lower(), model.texts
    forms = [query, f" {query}"]
    if re.fullmatch("0x[0-9a-f]{2}", wanted):
        forms.append(bytes.fromhex(wanted[2:]).decode(errors="surrogateescape"))
    exact = [token for form in forms for token in model.ids_by_text.get(form, [])]
    number = re.fullmatch(r"(?:#|id ?)?([0-9]{1,9})", wanted)
    by_id = [int(number[1])] if number and int(number[1]) < len(texts) else []
    holders = [n for n, text in enumerate(texts) if wanted and text and wanted in text.lower()]
    holders.sort(key=lambda token: len(texts[token] or ""))
    return list(dict.fromkeys([*exact, *by_id, *holders]))[:_MATCHES]


def figure(value: float) -> str:
    return f"{value:.4f}" if value < 1 else f"{value:,.3f}" if value < 100 else f"{value:,.1f}"


def plain(model: SurveyedModel, token: int) -> str:
    """A token as it is quoted in a sentence or a chart."""
    text = model.text(token)
    if not text:
        return f"id {token}"
    shown = as_plain_text(text[:_SHOWN_CHARS]) + ("…" if len(text) > _SHOWN_CHARS else "")
    return f"“{shown}”".replace(" ", "\u00a0")  # A line must not end inside a token.


def weakness(model: SurveyedModel) -> list[str]:
    weak = (
        f"This ranking is weak. {model.title} ties its embeddings and has no rows known to be "
        "unused, so the indicator is unavailable, and the distance to the centroid stands in."
    )
    return [weak] if model.survey.is_weak else []
