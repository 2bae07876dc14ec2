"""The wording that the views share, and how a token is shown."""

import numpy as np

from tokviz._wording import joined
from tokviz.features.glitch.categories import Category
from tokviz.features.glitch.subject import Subject
from tokviz.features.glitch.survey import Measure, Survey
from tokviz.render.invisibles import as_plain_text
from tokviz.render.markup import line_html

CATEGORY_NAMES: dict[Category, str] = {
    "ordinary": "Ordinary",
    "byte": "Single byte",
    "partial": "Partial UTF-8",
    "unreachable": "Unreachable",
    "special": "Special",
    "padding": "Padding",
}
MEASURE_NAMES: dict[Measure, str] = {
    "norm": "L2 norm",
    "unused": "Cosine distance to the unused rows",
    "centroid": "Distance to the centroid",
}
_SHOWN_CHARS = 24
_UNUSED = {
    "bytes": "bytes that UTF-8 never has",
    "slots": "unused slots",
    "padding": "padding rows",
}


def figure(value: float) -> str:
    return f"{value:.4f}" if value < 1 else f"{value:,.3f}" if value < 100 else f"{value:,.1f}"


def plain(subject: Subject, token: int) -> str:
    """For a sentence or a chart."""
    text = subject.text(token)
    if not text:
        return f"id {token}"
    shown = as_plain_text(text[:_SHOWN_CHARS]) + "…" * (len(text) > _SHOWN_CHARS)
    return f"“{shown}”".replace(" ", "\u00a0")  # Or a line could end inside it.


def chip(subject: Subject, token: int) -> str:
    """A button that selects the token."""
    text = subject.text(token)
    content = (
        line_html(text, limit=_SHOWN_CHARS)
        if text
        else f"<i>{'no token' if text == '' else f'id {token}'}</i>"
    )
    about = f'data-token="{token}" title="Id {token}"'
    return f'<button type="button" class="tv-token" {about}>{content}</button>'


def category_counts(found: Survey) -> list[tuple[Category, str, int]]:
    counts = np.bincount(found.categories, minlength=len(CATEGORY_NAMES)).tolist()
    return [(*names, count) for names, count in zip(CATEGORY_NAMES.items(), counts, strict=True)]


def unused_rows(found: Survey) -> str:
    return joined([f"{len(rows):,} {_UNUSED[kind]}" for kind, rows in found.unused.items()])


def weakness(subject: Subject) -> list[str]:
    weak = (
        f"This ranking is weak. {subject.title} ties its embeddings and has no rows known to be "
        "unused, so the indicator is unavailable, and the distance to the centroid stands in."
    )
    return [weak] * subject.survey.is_weak
