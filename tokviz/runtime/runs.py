"""Slow work that goes on while its page is closed, until it ends or its owners cancel it."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from cachetools import TTLCache

from tokviz.errors import InputError
from tokviz.runtime.uploads import KEPT_SECONDS

Report = Callable[[dict[str, Any]], Awaitable[None]]
Key = tuple[Hashable, ...]
"""The kind of work, and then all that its result depends on."""

MOST_RUNS = 200


class Run:
    def __init__(self, title: str, work: Callable[[Report], Awaitable[Any]]) -> None:
        self.id = secrets.token_urlsafe(12)
        self.title = title
        self.progress: dict[str, Any] = {"label": f"{title}…", "share": None}
        self.tabs: set[str] = set()
        """The browser tabs that want its result."""
        self.task = asyncio.ensure_future(work(self._note))

    async def _note(self, interim: dict[str, Any]) -> None:
        self.progress = interim["progress"]


class Runs:
    """Tabs that ask for the same work share one run. Only the event loop's thread may use it."""

    def __init__(self) -> None:
        self._going: dict[Key, Run] = {}
        self._unseen_failures: TTLCache[tuple[str, Key], Run] = TTLCache(MOST_RUNS, KEPT_SECONDS)

    def has(self, tab: str, key: Key) -> bool:
        """Whether a tab has started this work, and has yet to learn how it ended."""
        run = self._going.get(key)
        return bool(run and tab in run.tabs) or (tab, key) in self._unseen_failures

    def of(self, tab: str) -> dict[Key, Run]:
        return {key: run for key, run in self._going.items() if tab in run.tabs}

    def join(self, tab: str, key: Key, title: str, work: Callable[[Report], Awaitable[Any]]) -> Run:
        if failed := self._unseen_failures.get((tab, key)):
            return failed
        if key not in self._going:
            if len(self._going) >= MOST_RUNS:
                raise InputError("The server has too much work waiting. Try again in a while.")
            run = self._going[key] = Run(title, work)
            run.task.add_done_callback(lambda _: self._ended(key, run))
        self._going[key].tabs.add(tab)
        return self._going[key]

    def leave(self, tab: str, run_id: str) -> None:
        """A run ends when no tab wants it."""
        for key, run in self.of(tab).items():
            if run.id == run_id:
                run.tabs.remove(tab)
                if not run.tabs:
                    del self._going[key]
                    run.task.cancel()

    def mark_seen(self, tab: str, key: Key) -> None:
        self._unseen_failures.pop((tab, key), None)

    def _ended(self, key: Key, run: Run) -> None:
        if self._going.get(key) is run:
            del self._going[key]
        if not run.task.cancelled() and run.task.exception():
            self._unseen_failures.update({(tab, key): run for tab in run.tabs})
