"""Answers for the Numbers page. Each tokenizer is drawn as soon as it has loaded."""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from tokviz.errors import InputError, TokenizerError
from tokviz.features.numbers.lineup import Column
from tokviz.features.numbers.options import NumbersExport, NumbersRequest, NumbersSource
from tokviz.features.numbers.views import mapped, panel_for, records_for
from tokviz.render.panel import Panel
from tokviz.runtime.tokenizer_store import TokenizerStore
from tokviz.tokenizers import catalogue
from tokviz.ui.desks.base import Answer, Desk, Report
from tokviz.ui.workshop import Workshop

_PATIENCE_SECONDS = 0.15
# Quick, and new at every key. The others are kept, for a class that opens one together.
_TYPED_VIEWS = ("split", "arithmetic")


class NumbersDesk(Desk):
    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        # Typing must not set off a failed download again and again.
        self._failures: dict[str, str] = {}

    async def answer(self, question: NumbersRequest, report: Report) -> Answer:
        shelf, names = self._workshop.shelf, question.tokenizers
        self._failures = {
            n: e for n, e in self._failures.items() if n in names and not question.retry
        }
        waiting = {asyncio.create_task(self._load(name)) for name in names if not shelf.ready(name)}
        try:
            if waiting:
                _, waiting = await asyncio.wait(waiting, timeout=_PATIENCE_SECONDS)
            while waiting:
                await report({"progress": {"early": await self._drawn(question)}})
                _, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in waiting:
                task.cancel()
        return await self._drawn(question)

    async def _load(self, name: str) -> None:
        try:
            if name not in self._failures:
                await self._workshop.shelf.get(name)
        except TokenizerError as error:
            self._failures[name] = str(error)

    async def _drawn(self, question: NumbersRequest) -> Answer:
        shelf = self._workshop.shelf
        columns, rows = _columns(shelf, question), []
        for name in question.tokenizers:
            held = shelf.ready(name)
            title = held.title if held else catalogue.title_of(name)
            error = None if held else self._failures.get(name)
            rows.append(
                {"name": name, "title": title, "info": held and held.describe(), "error": error}
            )
        answer: Answer = {"rows": rows}
        if columns:
            answer["mapped"] = mapped(columns, question).key
            try:
                answer["panel"] = (await self._panel(columns, question)).for_screen()
            except InputError as error:
                answer["problem"] = str(error)
        return answer

    async def _panel(self, columns: list[Column], question: NumbersRequest) -> Panel:
        work = partial(asyncio.to_thread, panel_for, columns, question)
        if question.view in _TYPED_VIEWS:
            return await work()
        choices = question.model_dump(include=NumbersSource.model_fields.keys() - {"text"})
        key = ("numbers", repr(choices), *(column.key for column in columns))
        return await self._workshop.results.once(key, work)


def _columns(shelf: TokenizerStore, choices: NumbersSource) -> list[Column]:
    ready = {name: held for name in choices.tokenizers if (held := shelf.ready(name))}
    return [
        Column(name, held.title, held.engine, choices.leading_space) for name, held in ready.items()
    ]


async def numbers_download(wanted: NumbersExport, workshop: Workshop) -> str:
    for name in wanted.tokenizers:
        with suppress(TokenizerError):
            await workshop.shelf.get(name)
    if not (columns := _columns(workshop.shelf, wanted)):
        raise InputError("No tokenizer here could be loaded.")
    if wanted.format == "csv":
        return await asyncio.to_thread(lambda: records_for(columns, wanted).csv())
    return json.dumps(asdict(await asyncio.to_thread(panel_for, columns, wanted)))
