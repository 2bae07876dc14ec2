"""Answers and downloads for the Vocabulary page."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from tokviz.analysis.vocabulary.extension import extended_files
from tokviz.errors import InputError
from tokviz.ui.desks.base import Answer, Desk, Report
from tokviz.ui.messages.vocabulary import View, VocabularyExport, VocabularyRequest
from tokviz.ui.offers import OfferError
from tokviz.ui.vocabulary import browsing, measuring
from tokviz.ui.vocabulary.errand import Errand, Result, Training
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop

_VIEWS: dict[View, Callable[[Errand], Awaitable[Result]]] = {
    "search": browsing.listing,
    "makeup": browsing.make_up,
    "longest": browsing.listing,
    "overlap": browsing.overlap,
    "vectors": browsing.vectors,
    "calculator": measuring.calculator,
    "tradeoff": measuring.trade_off,
    "train": measuring.training,
    "mix": measuring.mix,
    "extend": measuring.extending,
}


class VocabularyDesk(Desk):
    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._quick, self._long = Training(), Training()
        self._unavailable: set[str] = set()

    async def answer(self, question: VocabularyRequest, report: Report) -> Answer:
        if question.paused:
            (self._quick if self._quick.is_running else self._long).cancel()
            raise OfferError(
                "Stopped", "The work has ended, and no part of it is kept.", "Start again"
            )
        if question.abandon:
            self._long.cancel()
        waiting = Waiting(self._workshop, report)
        trainings = (self._quick, self._long)
        errand = Errand(
            self._workshop,
            question,
            waiting,
            *trainings,
            self._unavailable,
            question.offset,
            question.go,
        )
        try:
            result = await _VIEWS[question.view](errand)
        except OfferError as offer:
            return offer.answer | {"isTraining": self._long.is_running}
        loaded = map(
            self._workshop.shelf.ready, (question.tokenizer, question.other, question.base)
        )
        return {
            "panel": result.panel.for_screen(),
            "infos": [held.describe() for held in loaded if held],
            "isTraining": self._long.is_running,
            **result.more,
        }

    def close(self) -> None:
        self._quick.cancel()
        self._long.cancel()


async def vocabulary_download(wanted: VocabularyExport, workshop: Workshop) -> str | bytes:
    errand = Errand(workshop, wanted, Waiting(workshop))
    try:
        if wanted.format == "txt":
            return (await workshop.domains.get(wanted.corpus)).held_out
        if wanted.format in ("json", "zip") and wanted.view == "extend":
            return await measuring.on_base(errand, extended_files, zipped=wanted.format == "zip")
        if wanted.format == "json":
            return (await measuring.own_tokenizer(errand)).source
        result = await _VIEWS[wanted.view](errand)
    except OfferError:
        raise InputError("There is nothing to download until the page shows a result.") from None
    finally:
        errand.quick.cancel()
    if wanted.format == "csv" and (records := result.records):
        return await asyncio.to_thread(lambda: records().csv())
    if wanted.format in ("png", "svg") and result.panel.chart:
        return json.dumps(asdict(result.panel))
    raise InputError("This view has no such download.")
