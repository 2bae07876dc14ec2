"""Answers for the Chat page: one request, under one model or two."""

import asyncio
from collections.abc import Callable
from operator import methodcaller
from typing import Any, TypeVar

from tokviz._threads import in_waiting_thread
from tokviz.errors import TokenizerError, TokvizError
from tokviz.features.chat.columns import Column
from tokviz.features.chat.options import (
    OWN_TEMPLATE,
    PASTED_TEMPLATE,
    ChatExport,
    ChatRequest,
    ChatSource,
)
from tokviz.features.chat.pricing import default_reserve
from tokviz.models.chat.request import read_request
from tokviz.models.chat.template import TemplateLimitError
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.model_names import closed_maker
from tokviz.tokenizers.recipe import Recipe, engine_for
from tokviz.ui.desks.base import Answer, Desk, Report
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop

_T = TypeVar("_T")
_THREAD_CHARS = 250_000


class ChatDesk(Desk):
    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._running: asyncio.Task[Any] | None = None
        # Typing must not set off a failed download, or a runaway template, again and again.
        self._failures: dict[tuple[str, str, str], TokvizError] = {}

    async def answer(self, question: ChatRequest, report: Report) -> Answer:
        request = await asyncio.to_thread(read_request, question.text)
        keys = [(name, question.template, question.pasted) for name in question.tokenizers]
        self._failures = {
            k: e for k, e in self._failures.items() if k in keys and not question.retry
        }
        columns = [await self._column(key, question, report) for key in keys]
        named = catalogue.find(request.model_name)
        closed = None if named else closed_maker(request.model_name.rpartition("/")[2])
        return {
            "columns": columns,
            "reserve": default_reserve(request.max_output),
            "named": named and {"model": request.model, "key": named.name},
            "closed": closed and f"No exact count exists for {closed.title}. {closed.reason}",
        }

    async def _column(
        self, key: tuple[str, str, str], question: ChatRequest, report: Report
    ) -> Answer:
        name, waiting = key[0], Waiting(self._workshop, report)
        column: Answer = {"name": name, "title": catalogue.title_of(name)}
        try:
            if key in self._failures:
                raise self._failures[key]
            held = await waiting.tokenizer(name, column["title"])
            column |= {"title": held.title, "info": held.describe()}
            # A thread cannot be cancelled, so each page has one at a time.
            if self._running:
                await asyncio.wait([self._running])
            work = asyncio.create_task(_with_column(self._workshop, held, question, Column.drawn))
            work.add_done_callback(lambda done: self._note_failure(key, done))
            self._running = work
            is_in_thread = len(question.text) <= _THREAD_CHARS
            return column | await (asyncio.shield(work) if is_in_thread else work)
        except TokvizError as error:
            if can_retry := isinstance(error, TokenizerError | TemplateLimitError):
                self._failures[key] = error
            return column | {"error": str(error), "canRetry": can_retry}

    def _note_failure(self, key: tuple[str, str, str], work: asyncio.Task[Any]) -> None:
        if not work.cancelled() and isinstance(error := work.exception(), TemplateLimitError):
            self._failures[key] = error


async def _with_column(
    workshop: Workshop, held: LoadedTokenizer, choices: ChatSource, use: Callable[[Column], _T]
) -> _T:
    is_lent = choices.template not in (OWN_TEMPLATE, PASTED_TEMPLATE)
    lender = await workshop.shelf.get(choices.template) if is_lent else None
    if len(choices.text) > _THREAD_CHARS:
        return await workshop.jobs.run(
            _in_worker, held.recipe, lender and lender.recipe, choices, use
        )
    column = Column(held.recipe.key, held.engine, choices, lender.engine if lender else None)
    return await in_waiting_thread(use, column)


def _in_worker(
    recipe: Recipe, lender: Recipe | None, choices: ChatSource, use: Callable[[Column], _T]
) -> _T:
    return use(
        Column(recipe.key, engine_for(recipe), choices, engine_for(lender) if lender else None)
    )


async def chat_download(wanted: ChatExport, workshop: Workshop) -> str:
    held = await workshop.shelf.get(wanted.tokenizers[0])
    return str(await _with_column(workshop, held, wanted, methodcaller("exported", wanted.format)))
