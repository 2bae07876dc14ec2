"""Waiting for slow work while telling the page how far it is."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from tokviz._worker import Status
from tokviz.ui.shelf import Held
from tokviz.ui.workshop import Workshop

_T = TypeVar("_T")
_PROGRESS_SECONDS = 0.15


class Waiting:
    def __init__(
        self, workshop: Workshop, report: Callable[[dict[str, Any]], Awaitable[None]] | None = None
    ) -> None:
        self._workshop = workshop
        self._report = report

    async def tokenizer(self, name: str, title: str) -> Held:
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
            while not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
                if self._report:
                    label, share = status()
                    await self._report({"progress": {"label": label, "share": share}})
            return task.result()
        finally:
            task.cancel()
