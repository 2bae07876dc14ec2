"""Answers and downloads for the Vocabulary page."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from tokviz.errors import InputError
from tokviz.features.vocabulary import browsing, measuring
from tokviz.features.vocabulary.errand import Errand, Result
from tokviz.features.vocabulary.options import View, VocabularyExport, VocabularyRequest
from tokviz.runtime.offers import OfferError, stopped_offer
from tokviz.ui.desks.base import Answer, Desk, Report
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
        self._unavailable: set[str] = set()

    async def answer(self, question: VocabularyRequest, report: Report) -> Answer:
        workshop = self._workshop
        workshop.runs.leave(question.tab, question.cancel)
        waiting = Waiting(workshop, report, question.tab)
        errand = Errand(
            workshop, question, waiting, self._unavailable, question.offset, question.go
        )
        try:
            if question.paused:
                raise stopped_offer()
            result = await _VIEWS[question.view](errand)
        except OfferError as offer:
            return offer.answer | {"runs": waiting.listed_runs()}
        loaded = map(workshop.shelf.ready, (question.tokenizer, question.other, question.base))
        return {
            "panel": result.panel.for_screen(),
            "infos": [held.describe() for held in loaded if held],
            "runs": waiting.listed_runs(),
            **result.more,
        }


async def vocabulary_download(wanted: VocabularyExport, workshop: Workshop) -> str | bytes:
    errand = Errand(workshop, wanted, Waiting(workshop))
    try:
        if wanted.format == "txt":
            return (await measuring.corpus(errand)).held_out
        if wanted.format in ("json", "zip") and wanted.view == "extend":
            return await measuring.extended_files(errand, zipped=wanted.format == "zip")
        if wanted.format == "json":
            return (await measuring.own_tokenizer(errand)).source
        result = await _VIEWS[wanted.view](errand)
    except OfferError:
        raise InputError("There is nothing to download until the page shows a result.") from None
    if wanted.format == "csv" and (records := result.records):
        return await asyncio.to_thread(lambda: records().csv())
    if wanted.format in ("png", "svg") and result.panel.chart:
        return json.dumps(asdict(result.panel))
    raise InputError("This view has no such download.")
