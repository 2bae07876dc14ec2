"""One question or download of the Vocabulary page, and the training that it may start."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from tokviz._worker import Status
from tokviz.errors import TokenizerError
from tokviz.features.vocabulary.options import VocabularySource
from tokviz.render.panel import Panel
from tokviz.render.tables import Records
from tokviz.runtime.offers import OfferError
from tokviz.runtime.runs import Key
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers import catalogue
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


@dataclass(frozen=True)
class Errand:
    workshop: Workshop
    choices: VocabularySource
    waiting: Waiting
    unavailable: set[str] = field(default_factory=set)
    """Stock tokenizers that could not be had, and are not asked for at each keystroke."""
    offset: int = 0
    go: bool = False

    async def tokenizer(self, name: str) -> LoadedTokenizer:
        return await self.waiting.tokenizer(name, catalogue.title_of(name))

    async def if_available(self, name: str) -> LoadedTokenizer | None:
        try:
            return None if name in self.unavailable else await self.tokenizer(name)
        except TokenizerError:
            self.unavailable.add(name)
            return None

    async def trained(
        self,
        key: Key,
        title: str,
        work: Callable[..., _T],
        *arguments: object,
        offer: OfferError | None = None,
    ) -> _T:
        """With an `offer`, the work is long: only the user starts it, and only the user ends it."""
        workshop = self.workshop
        if (kept := workshop.results.get(key)) is not None:
            return cast(_T, kept)
        # Of a kind apart, so that quick training on another corpus does not replace it.
        run_key = ("long", *key) if offer else key
        if offer and not (self.go or self.waiting.has_run(run_key)):
            raise offer
        statuses: deque[Status | None] = deque([None], maxlen=1)
        began = time.monotonic()

        def status() -> Status:
            (label, share), seconds = statuses[0] or (title, None), int(time.monotonic() - began)
            return f"{label}…" + f" {seconds} s" * (seconds > 1), share

        job = partial(
            workshop.jobs.run,
            work,
            *arguments,
            seconds=TRAINING_SECONDS,
            is_long=bool(offer),
            on_status=statuses.append,
        )
        return await self.waiting.run(
            run_key,
            title,
            lambda waiting: waiting.watch(workshop.results.once(key, job), status),
            replaces_its_kind=not offer,
        )
