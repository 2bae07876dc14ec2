"""One question or download of the Vocabulary page, and the long work that may outlast it."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from tokviz._worker import Status
from tokviz.errors import TokenizerError
from tokviz.render.panel import Panel
from tokviz.render.tables import Records
from tokviz.tokenizers import catalogue
from tokviz.ui.messages.vocabulary import VocabularySource
from tokviz.ui.offers import OfferError
from tokviz.ui.shelf import Held
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop

_T = TypeVar("_T")
TRAINING_SECONDS = 900


@dataclass(frozen=True)
class Result:
    panel: Panel
    records: Callable[[], Records] | None = None
    more: dict[str, Any] = field(default_factory=dict)
    """Further fields of the answer."""


class Training:
    """A training run, which goes on while the page's other tabs are looked at."""

    def __init__(self) -> None:
        self._key: Hashable = None
        self._task: asyncio.Task[Any] | None = None
        self._status: Status = ("", None)
        self._began = 0.0

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def running(self, key: Hashable) -> asyncio.Task[Any] | None:
        return self._task if self.is_running and key == self._key else None

    def start(
        self, workshop: Workshop, key: Hashable, call: tuple[Any, ...], is_long: bool
    ) -> asyncio.Task[Any]:
        runner = workshop.domains.trainers if is_long else workshop.jobs
        run = partial(runner.run, *call, seconds=TRAINING_SECONDS, on_status=self._note)
        self.cancel()
        self._key, self._began, self._status = key, time.monotonic(), ("Waiting for a worker", None)
        task = self._task = asyncio.create_task(workshop.results.once(key, run))
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    def _note(self, status: Status) -> None:
        self._status = status

    def status(self) -> Status:
        (label, share), seconds = self._status, int(time.monotonic() - self._began)
        return f"{label}…" + f" {seconds} s" * (seconds > 1), share

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None


@dataclass(frozen=True)
class Errand:
    workshop: Workshop
    choices: VocabularySource
    waiting: Waiting
    quick: Training = field(default_factory=Training)
    long: Training = field(default_factory=Training)
    unavailable: set[str] = field(default_factory=set)
    """Stock tokenizers that could not be had, and are not asked for at each keystroke."""
    offset: int = 0
    go: bool = False

    async def tokenizer(self, name: str) -> Held:
        return await self.waiting.tokenizer(name, catalogue.title_of(name))

    async def if_available(self, name: str) -> Held | None:
        try:
            return None if name in self.unavailable else await self.tokenizer(name)
        except TokenizerError:
            self.unavailable.add(name)
            return None

    async def trained(
        self,
        key: Hashable,
        work: Callable[..., _T],
        *arguments: object,
        offer: OfferError | None = None,
    ) -> _T:
        """With an `offer`, the work is long, and starts only when the user says so."""
        if (kept := self.workshop.results.get(key)) is not None:
            return cast(_T, kept)
        training = self.long if offer else self.quick
        task = training.running(key)
        if task is None:
            if offer and not self.go:
                raise offer
            task = training.start(self.workshop, key, (work, *arguments), offer is not None)
        return cast(_T, await self.waiting.watch(asyncio.shield(task), training.status))
