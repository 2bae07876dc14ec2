"""Answers for the Glitch tokens page."""

import asyncio

import numpy as np

from tokviz.errors import InputError, TokenizerError, TokvizError
from tokviz.features.glitch import candidates, clouds
from tokviz.features.glitch.categories import CATEGORIES
from tokviz.features.glitch.effect import effect_panel, scan_panel
from tokviz.features.glitch.method import method_panel
from tokviz.features.glitch.options import GlitchExport, GlitchRequest
from tokviz.features.glitch.phrases import CATEGORY_NAMES
from tokviz.features.glitch.search import matches
from tokviz.features.glitch.subject import Subject
from tokviz.models.weights import source_of
from tokviz.render.panel import Panel
from tokviz.runtime.embeddings import obtain_embeddings
from tokviz.tokenizers.split import Split
from tokviz.ui.desks.base import Answer, Desk, Report
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop

_CHARTS = {
    "indicator": clouds.indicator_panel,
    "histogram": clouds.histogram_panel,
    "ids": clouds.by_id_panel,
}


class GlitchDesk(Desk):
    _failure = ("", "")
    """A model whose vocabulary could not be had, and why. Typing must not ask for it again."""

    async def answer(self, question: GlitchRequest, report: Report) -> Answer:
        source, waiting = source_of(question.model), Waiting(self._workshop, report)
        shelf, subjects = self._workshop.shelf, self._workshop.subjects
        subject = subjects.ready(source, shelf.ready(source.key))
        if subject is None:
            try:
                embeddings = await obtain_embeddings(
                    self._workshop, source, waiting, go=question.download, paused=question.paused
                )
                held = await waiting.tokenizer(source.key, source.title)
                work = subjects.survey(source, held, embeddings)
                subject = await waiting.watch(work, lambda: (f"Measuring {source.title}…", None))
            except TokvizError as error:
                raise TokenizerError(f"Cannot examine {source.title}. {error}") from error
        have = question.have
        if subject.engine is None and (question.download or self._failure[0] != source.key):
            # The shipped figures are drawn at once, and the tokens' texts follow.
            if question.view != "scan":
                early = await asyncio.to_thread(_answer, subject, question, None, have)
                await report({"progress": {"early": early}})
                have = early["points"]["key"] if "points" in early else have
            try:
                subject = subjects.ready(source, await shelf.get(source.key)) or subject
            except TokenizerError as error:
                self._failure = (source.key, str(error))
        split = None
        if question.view == "scan":
            if subject.engine is None:
                raise TokenizerError(self._failure[1])
            split, _ = await self._workshop.split(await shelf.get(source.key), question)
        answer = await asyncio.to_thread(_answer, subject, question, split, have)
        if subject.engine is None:
            answer["lack"] = f"Most tokens are shown by id alone. {self._failure[1]}"
        return answer


def _answer(subject: Subject, question: GlitchRequest, split: Split | None, have: str) -> Answer:
    found, ranking = subject.survey, question.ranking
    hits = matches(subject, question.search) if question.search else []
    listed = found.ranked(ranking, question.category)[:1].tolist()
    chosen = [question.token] if question.token is not None and question.token < len(found) else []
    token = [*chosen, *hits, *listed, 0][0]
    is_missed = question.search and not (hits or chosen)
    counts = np.bincount(found.categories, minlength=len(CATEGORIES)).tolist()
    answer: Answer = {
        "panel": _panel(subject, question, split, token).for_screen(),
        "list": candidates.list_html(subject, ranking, question.category),
        "detail": candidates.miss_html(subject, question.search)
        if is_missed
        else candidates.token_html(subject, ranking, token, hits),
        "fame": candidates.fame_html(subject, ranking),
        "categories": {
            name: f"{CATEGORY_NAMES[name]} ({n:,})"
            for name, n in zip(CATEGORIES, counts, strict=True)
        },
    }
    key = f"{subject.title} {subject.engine is not None}"
    if question.view in ("indicator", "ids") and have != key:
        answer["points"] = {"key": key, **clouds.points(subject)}
    return answer


def _panel(subject: Subject, question: GlitchRequest, split: Split | None, token: int) -> Panel:
    if split is not None:
        return scan_panel(subject, split)
    if question.view in _CHARTS:
        return _CHARTS[question.view](subject, question.ranking, token)
    return (
        method_panel(subject)
        if question.view == "method"
        else effect_panel(subject, question.model, question.ranking, question.category)
    )


async def ranking_csv(wanted: GlitchExport, workshop: Workshop) -> str:
    source = source_of(wanted.model)
    subject = workshop.subjects.ready(source, await workshop.shelf.get(source.key))
    if subject is None:
        raise InputError(f"The embeddings of {source.title} are not downloaded yet.")
    tokens = subject.survey.ranked(wanted.ranking, wanted.category).tolist()
    return await asyncio.to_thread(
        lambda: candidates.records(subject, tokens, wanted.ranking).csv()
    )
