"""What every desk has: the workshop, and a way to wait for a tokenizer in the open."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any

from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.ui.messages.base import LookUp
from tokviz.ui.workshop import Workshop

Answer = dict[str, Any]
Report = Callable[[Answer], Awaitable[None]]
"""Sends an interim answer."""

STALE: Answer = {"stale": True}
_PROGRESS_SECONDS = 0.15


class Desk(ABC):
    held: LoadedTokenizer | None = None
    """The tokenizer of the last question, once it has loaded."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop

    @abstractmethod
    async def answer(self, question: Any, report: Report) -> Answer: ...

    async def look_up(self, request: LookUp) -> Answer:
        """About the last answer."""
        return STALE

    def close(self) -> None:
        self.held = None

    async def _take_tokenizer(self, name: str, report: Report) -> LoadedTokenizer:
        shelf = self._workshop.shelf
        self.held = shelf.ready(name)
        if self.held:
            return self.held
        loading = asyncio.create_task(shelf.get(name))
        try:
            while not (await asyncio.wait([loading], timeout=_PROGRESS_SECONDS))[0]:
                await report({"progress": self._progress(name)})
            self.held = loading.result()
            return self.held
        finally:
            loading.cancel()

    def _progress(self, name: str) -> Answer:
        done, total = self._workshop.shelf.progress(name) or (None, None)
        return {"done": done, "total": total}
