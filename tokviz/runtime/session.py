"""`Session`: all that a page's code may touch. A test, the socket and a download each make one."""

import asyncio
import copy
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar, cast

from pydantic import BaseModel

from tokviz._wording import megabytes
from tokviz._worker import TIME_LIMIT_SECONDS, Status
from tokviz.errors import TokenizerError
from tokviz.runtime.failures import stopped_offer
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.options import Short
from tokviz.runtime.results import Results
from tokviz.runtime.runs import Key, Runs
from tokviz.runtime.tokenizer_store import LoadedTokenizer, TokenizerStore, title_before_loading
from tokviz.runtime.uploads import UPLOAD_PREFIX, Upload, UploadKind, UploadStore
from tokviz.tokenizers.catalogue import assumption

_T = TypeVar("_T")
_PROGRESS_SECONDS = 0.15

Message = dict[str, Any]
Progress = dict[str, Any]
"""A `label`, the `share` that is done or None, and perhaps an `amount` or the id of a `run`."""


class Services:
    """What all visitors of one server share. Only the event loop's thread may use it."""

    def __init__(self) -> None:
        self.jobs = JobRunner()
        self.uploads = UploadStore()
        self.tokenizers = TokenizerStore(self.jobs, self.uploads)
        self.results = Results()
        self.runs = Runs()
        self.by_type: dict[type, Any] = {}


class Orders(BaseModel, frozen=True):
    """What the user has said about slow work, beside the page's options."""

    tab: Short = ""
    """The browser tab that owns the runs. Without one, a run ends when the waiting for it does."""
    go: bool = False
    """The user has agreed to the download or the long work that was offered."""
    in_full: bool = False
    """The user has asked for the optional part of the work too."""
    paused: bool = False
    """The user has pressed Cancel."""
    cancel: Short = ""
    """The id of a run to end."""
    retry: bool = False
    """The user has asked again for what failed."""


class _FailedTokenizers(dict[str, str]):
    """Why each could not be loaded, so that typing does not start a failed download again."""


class Session:
    """It lasts for one request. Its `memory` lasts while the page is open."""

    def __init__(
        self,
        services: Services,
        orders: Orders | None = None,
        memory: dict[type, Any] | None = None,
        send: Callable[[Message], Awaitable[None]] | None = None,
    ) -> None:
        self.orders = orders or Orders()
        self._services = services
        self._memory = {} if memory is None else memory
        self._send = send
        self._tab = self.orders.tab or secrets.token_urlsafe(12)
        self._shown: list[Callable[[], Progress | None]] = []
        self._included: Message = {}
        self._used: dict[str, LoadedTokenizer] = {}
        if self.orders.retry:
            self._memory.pop(_FailedTokenizers, None)
        if self.orders.cancel:
            services.runs.leave(self._tab, self.orders.cancel)

    # What is kept

    def memory(self, kind: type[_T]) -> _T:
        """This open page's one instance of a class, made at first use."""
        return _instance(self._memory, kind)

    def shared(self, kind: type[_T]) -> _T:
        """The whole server's one instance of a class, made at first use."""
        return _instance(self._services.by_type, kind)

    def upload(self, kind: UploadKind[_T], handle: str) -> Upload[_T]:
        return self._services.uploads.get(kind, handle)

    async def once(self, key: Hashable, work: Callable[[], Awaitable[_T]]) -> _T:
        """Keep a result for all who ask the same. The key must name any upload that it is of."""
        return await self._services.results.once(key, work)

    def kept(self, key: Hashable) -> Any:
        """What `once` has kept, or None."""
        return self._services.results.get(key)

    # Tokenizers

    def loaded(self, name: str) -> LoadedTokenizer | None:
        """The tokenizer, if it is in memory."""
        if tokenizer := self._services.tokenizers.ready(name):
            self._used[name] = tokenizer
        return tokenizer

    def failure(self, name: str) -> str | None:
        """Why the tokenizer could not be loaded, until the user tries again."""
        return self.memory(_FailedTokenizers).get(name)

    def loading_progress(self, name: str) -> Progress:
        title = title_before_loading(name)
        done, total = self._services.tokenizers.progress(name) or (None, None)
        if done is None or done == total:
            return {"label": f"Loading {title}…", "share": None}
        amount = f"{megabytes(done)} of {megabytes(total)}" if total else megabytes(done)
        return {
            "label": f"Downloading {title}…",
            "share": done / total if total else None,
            "amount": amount.replace(".0 ", " "),
        }

    async def tokenizer(self, name: str) -> LoadedTokenizer:
        if tokenizer := self.loaded(name):
            return tokenizer
        if failure := self.failure(name):
            raise TokenizerError(failure)
        try:
            with self._showing(lambda: self.loading_progress(name)):
                self._used[name] = await self._services.tokenizers.get(name)
        except TokenizerError as error:
            if not name.startswith(UPLOAD_PREFIX):  # The browser may send an upload again.
                self.memory(_FailedTokenizers)[name] = str(error)
            raise
        return self._used[name]

    # Work

    async def run(
        self,
        function: Callable[..., _T],
        *arguments: object,
        size: int | None = None,
        seconds: float = TIME_LIMIT_SECONDS,
        is_long: bool = False,
        title: str = "",
    ) -> _T:
        """Call a function that could run in another process. See `JobRunner.run`.

        With a `title`, its progress is shown from the start, with the seconds that it has taken.
        """
        if any(isinstance(each, LoadedTokenizer) and not each.entry for each in arguments):
            size = None  # A tokenizer from outside the catalogue may hang or crash.
        with self._job_status(title) as on_status:
            return await self._services.jobs.run(
                function,
                *arguments,
                size=size,
                seconds=seconds,
                is_long=is_long,
                on_status=on_status,
            )

    async def in_thread(self, function: Callable[..., _T], *arguments: object) -> _T:
        """Call a function that needs what the server holds in memory."""
        with self._job_status() as on_status:
            return await self._services.jobs.in_thread(function, *arguments, on_status=on_status)

    @property
    def jobs(self) -> JobRunner:
        """For work that is many jobs, or that starts one from a thread."""
        return self._services.jobs

    def has_run(self, key: Key) -> bool:
        return self._services.runs.has(self._tab, key)

    async def in_background(
        self,
        key: Key,
        title: str,
        work: Callable[["Session"], Awaitable[_T]],
        *,
        replaces_its_kind: bool = True,
    ) -> _T:
        """Start or rejoin a run, which outlasts the request. `work` must keep its own result."""
        runs, tab = self._services.runs, self._tab
        for other, earlier in runs.of(tab).items():
            if replaces_its_kind and other[0] == key[0] and other != key:
                runs.leave(tab, earlier.id)
        run = runs.join(tab, key, title, lambda send: work(Session(self._services, send=send)))
        try:
            with self._showing(lambda: {**run.progress, "run": run.id}):
                await asyncio.wait([run.task])
        finally:
            if not self.orders.tab:
                runs.leave(tab, run.id)
        runs.mark_seen(tab, key)
        if run.task.cancelled():  # A copy of this browser tab has cancelled it.
            raise stopped_offer()
        return cast(_T, run.task.result())

    # What the page is told

    @contextmanager
    def progress(self, status: str | Callable[[], Status | None]) -> Iterator[None]:
        """Show a label, and perhaps a share, if the block takes more than a moment."""

        def current() -> Progress | None:
            now = (status, None) if isinstance(status, str) else status()
            return {"label": now[0], "share": now[1]} if now else None

        with self._showing(current):
            yield

    async def show_early(self, reply: Message) -> None:
        """Have the page draw what is ready, while more is to come."""
        await self._tell({"early": reply})

    def include(self, **fields: Any) -> None:
        """Add fields to every further message, be it progress, an offer, an error or the reply."""
        self._included |= fields

    def quiet(self) -> Self:
        """The same session for work whose progress must not cover the page."""
        other = copy.copy(self)
        other._send, other._shown = None, []
        return other

    def completed(self, message: Message) -> Message:
        """The message with what every message carries."""
        runs = self._services.runs.of(self._tab).values()
        return {
            **self._included,
            **message,
            "tokenizers": {name: each.describe() for name, each in self._used.items()},
            "assumed": " ".join(filter(None, map(assumption, self._used))),
            "runs": [{"id": run.id, "title": run.title} for run in runs],
        }

    async def _tell(self, message: Message) -> None:
        if self._send:
            await self._send(self.completed(message))

    @contextmanager
    def _job_status(self, title: str = "") -> Iterator[Callable[[Status | None], None]]:
        latest: deque[Status | None] = deque([None], maxlen=1)
        began = time.monotonic()

        def timed() -> Status:
            (label, share), seconds = latest[0] or (title, None), int(time.monotonic() - began)
            return f"{label}… {seconds} s" if seconds > 1 else f"{label}…", share

        with self.progress(timed if title else lambda: latest[0]):
            yield latest.append

    @contextmanager
    def _showing(self, progress: Callable[[], Progress | None]) -> Iterator[None]:
        self._shown.append(progress)
        reporting = asyncio.create_task(self._report(progress))
        try:
            yield
        finally:
            reporting.cancel()
            self._shown.remove(progress)

    async def _report(self, progress: Callable[[], Progress | None]) -> None:
        """Of nested blocks, only the innermost that has something to say is shown."""
        while self._send:
            await asyncio.sleep(_PROGRESS_SECONDS)
            inner = self._shown[self._shown.index(progress) + 1 :]
            if (now := progress()) and not any(each() for each in inner):
                await self._tell({"progress": now})


def _instance(instances: dict[type, Any], kind: type[_T]) -> _T:
    if kind not in instances:
        instances[kind] = kind()
    return cast(_T, instances[kind])
