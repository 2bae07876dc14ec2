"""Waiting for slow work while telling the page how far it is."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar, cast

from tokviz._worker import Status
from tokviz.runtime.offers import stopped_offer
from tokviz.runtime.runs import Key, Report
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.ui.workshop import Workshop

_T = TypeVar("_T")
_PROGRESS_SECONDS = 0.15


class Waiting:
    def __init__(self, workshop: Workshop, report: Report | None = None, tab: str = "") -> None:
        """With no `tab` to come back to it, a run ends when the waiting does."""
        self._workshop = workshop
        self._report = report
        self._can_return = bool(tab)
        self._tab = tab or secrets.token_urlsafe(12)

    async def tokenizer(self, name: str, title: str) -> LoadedTokenizer:
        shelf = self._workshop.shelf

        def status() -> Status:
            done, total = shelf.progress(name) or (0, None)
            if total and done < total:
                return f"Downloading {title}…", done / total
            return f"Loading {title}…", None

        return shelf.ready(name) or await self.watch(shelf.get(name), status)

    async def watch(self, work: Awaitable[_T], status: Callable[[], Status]) -> _T:
        task = asyncio.ensure_future(work)
        try:
            await self._until_done(
                task, lambda: dict(zip(("label", "share"), status(), strict=True))
            )
            return task.result()
        finally:
            task.cancel()

    def has_run(self, key: Key) -> bool:
        return self._workshop.runs.has(self._tab, key)

    def listed_runs(self) -> list[dict[str, str]]:
        runs = self._workshop.runs.of(self._tab).values()
        return [{"id": run.id, "title": run.title} for run in runs]

    async def run(
        self,
        key: Key,
        title: str,
        work: Callable[[Self], Awaitable[_T]],
        *,
        replaces_its_kind: bool = True,
    ) -> _T:
        """Start or rejoin work that outlasts the question. The `work` must keep its own result."""
        runs, tab = self._workshop.runs, self._tab
        for other, earlier in runs.of(tab).items():
            if replaces_its_kind and other[0] == key[0] and other != key:
                runs.leave(tab, earlier.id)
        run = runs.join(tab, key, title, lambda report: work(type(self)(self._workshop, report)))
        try:
            await self._until_done(
                run.task, lambda: {**run.progress, "run": run.id, "runs": self.listed_runs()}
            )
        finally:
            if not self._can_return:
                runs.leave(tab, run.id)
        runs.mark_seen(tab, key)
        if run.task.cancelled():  # A copy of this browser tab has cancelled it.
            raise stopped_offer()
        return cast(_T, run.task.result())

    async def _until_done(
        self, task: asyncio.Future[Any], progress: Callable[[], dict[str, Any]]
    ) -> None:
        while not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
            if self._report:
                await self._report({"progress": progress()})
