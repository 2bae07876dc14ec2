"""Calls go in, wait for their turn in a thread or a worker process, and their results come out.

A thread starts at once and has the server's tokenizers, but it shares the GIL with everyone's keys
and cannot be stopped. So one thread takes quick jobs, one takes slow jobs while few are waiting,
and workers take the rest. What is quick is learned from the CPU time of earlier jobs.
"""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import median_low
from typing import Any, Literal, TypeVar, cast

from cachetools import LRUCache

from tokviz._threads import cpu_clock, in_waiting_thread
from tokviz._worker import TIME_LIMIT_SECONDS, Sandbox, Status
from tokviz.files import guests

_A = TypeVar("_A")
_T = TypeVar("_T")

OnStatus = Callable[[Status | None], None]
"""It hears a job's place in the queue, None when the wait is over, and what the job `tell`s."""

_Place = Literal["quick thread", "slow thread", "worker", "long worker"]
_IN_WORKER = ("worker", "long worker")

MEMORY_LIMIT_BYTES = 6 * 2**30
_IDLE_SECONDS = 90.0
_QUICK_SECONDS = 0.05
# Quick jobs count as slow while the waiting ones of their kind add up to more than this.
_BACKLOG_SECONDS = 0.5
# A job that is larger or slower than this always runs in a worker, where it can be stopped.
THREAD_CHARS = 100_000
_THREAD_SECONDS = 2.0
# One visitor never has more jobs waiting than this, so one visitor's small jobs start no worker.
_FEW_JOBS = 6
# A job is overtaken by cheaper ones for this many times its own cost, and 100 s at most.
_PATIENCE = 100
_GUESSED_SECONDS_A_CHAR = 2e-6
_KEPT_KINDS = 2_000


@dataclass(eq=False)
class _Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    size: int | None = 0
    seconds: float | None = None
    """The time limit in a worker. A job without one can run only in a thread."""
    is_long: bool = False
    for_guest: bool = field(default_factory=guests.serving.get)
    asked_at: float = field(default_factory=time.monotonic)
    askers: list[OnStatus | None] = field(default_factory=list)
    status: Status | None = None
    cost: float = 0.0
    """The CPU seconds that it is expected to take."""
    place: _Place | None = None
    begun: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[Any] = field(init=False)

    def __post_init__(self) -> None:
        self.kind = _kind(self.function, self.arguments, self.size)

    @property
    def fits_thread(self) -> bool:
        is_small = self.size is not None and self.size <= THREAD_CHARS
        is_modest = is_small and self.cost <= _THREAD_SECONDS and not self.is_long
        return is_modest or self.seconds is None

    def best_place(self, waiting: int, of_its_kind: int) -> _Place:
        if not self.fits_thread:
            return "long worker" if self.is_long else "worker"
        if self.cost <= _QUICK_SECONDS and self.cost * of_its_kind <= _BACKLOG_SECONDS:
            return "quick thread"
        return "worker" if waiting > _FEW_JOBS and self.seconds is not None else "slow thread"

    def is_same_as(self, other: "_Job") -> bool:
        terms = [(job.kind, job.for_guest, job.seconds, job.function) for job in (self, other)]
        with suppress(ValueError):  # NumPy arrays do not compare as one truth value.
            return terms[0] == terms[1] and self.arguments == other.arguments
        return False

    def report(self, status: Status | None) -> None:
        if status != self.status:
            self.status = status
            for on_status in filter(None, self.askers):
                on_status(status)


class JobRunner:
    """Equal calls that overlap in time share one result, so no caller may change it.

    Only the event loop's thread may use it.
    """

    def __init__(self, workers: int = 2) -> None:
        self.workers = workers
        self._sandbox = Sandbox(None, MEMORY_LIMIT_BYTES, workers)
        self._long_sandbox = Sandbox(None, MEMORY_LIMIT_BYTES, 1)
        self._jobs: list[_Job] = []
        self._costs: LRUCache[Hashable, list[float]] = LRUCache(_KEPT_KINDS)
        self._idle_timers: dict[Sandbox, asyncio.TimerHandle] = {}

    async def run(
        self,
        function: Callable[..., _T],
        *arguments: object,
        size: int | None = None,
        seconds: float = TIME_LIMIT_SECONDS,
        is_long: bool = False,
        on_status: OnStatus | None = None,
    ) -> _T:
        """Call a function whose arguments and result can be pickled.

        `size` is the input's characters. Without it, the call always runs in a worker process.
        `is_long` work takes minutes, and has a worker apart from the rest.
        """
        job = _Job(function, arguments, size, seconds, is_long)
        return cast(_T, await self._ask(job, on_status))

    async def in_thread(
        self, function: Callable[..., _T], *arguments: object, on_status: OnStatus | None = None
    ) -> _T:
        """Call a function that needs what the server holds in memory."""
        return cast(_T, await self._ask(_Job(function, arguments), on_status))

    def for_thread(self, function: Callable[[_A], _T]) -> Callable[[_A], _T]:
        """The function as a job that another thread can start and wait for."""
        loop = asyncio.get_running_loop()

        def call(argument: _A) -> _T:
            return asyncio.run_coroutine_threadsafe(self.run(function, argument), loop).result()

        return call

    def close(self) -> None:
        for job in self._jobs:
            job.task.cancel()
        self._sandbox.end_idle_workers()
        self._long_sandbox.end_idle_workers()

    async def _ask(self, wanted: _Job, on_status: OnStatus | None) -> Any:
        job = next(filter(wanted.is_same_as, self._jobs), wanted)
        job.askers.append(on_status)
        if job is wanted:
            job.cost = median_low(self._recent_costs(job))
            job.task = asyncio.create_task(self._carry_out(job))
            job.task.add_done_callback(lambda _: self._forget(job))
            # Everyone who asked may have left, and an unread error would be logged.
            job.task.add_done_callback(lambda done: done.cancelled() or done.exception())
            self._jobs.append(job)
            self._dispatch()
        elif job.status and on_status:
            on_status(job.status)
        try:
            await asyncio.wait([job.task])
            return job.task.result()
        finally:
            job.askers.remove(on_status)
            # A thread cannot be stopped, and a small job ends sooner than a new worker starts.
            can_stop = not job.begun.is_set() or (job.place in _IN_WORKER and not job.fits_thread)
            if can_stop and not job.askers:
                job.task.cancel()
                self._forget(job)

    def _forget(self, job: _Job) -> None:
        if job in self._jobs:
            self._jobs.remove(job)
            self._dispatch()

    def _recent_costs(self, job: _Job) -> list[float]:
        guess = 1.0 if job.size is None else 0.01 + job.size * _GUESSED_SECONDS_A_CHAR
        return self._costs.get(job.kind, [guess])

    def _dispatch(self) -> None:
        """Start each waiting job whose place is free, cheapest first, and tell the rest to wait."""
        waiting = [job for job in self._jobs if not job.begun.is_set()]
        waiting.sort(key=lambda job: job.asked_at + _PATIENCE * min(1, job.cost))
        ahead = Counter(job.place for job in self._jobs)
        by_kind = Counter(job.kind for job in waiting)
        for job in waiting:
            place = job.best_place(len(waiting), by_kind[job.kind])
            if ahead[place] < (self.workers if place == "worker" else 1):
                job.place = place
                job.begun.set()
                job.report(None)
            else:
                count = "1 job is" if ahead[place] == 1 else f"{ahead[place]:,} jobs are"
                awaited = "a worker" if place in _IN_WORKER else "the server"
                job.report((f"Waiting for {awaited}: {count} ahead", None))
            ahead[place] += 1

    async def _carry_out(self, job: _Job) -> Any:
        await job.begun.wait()
        result, cost = await (self._in_worker if job.place in _IN_WORKER else self._in_thread)(job)
        # The median of three ignores a run that was slow only because it filled a cache.
        costs = self._costs[job.kind] = [*self._recent_costs(job)[-2:], cost]
        for other in self._jobs:
            if other.kind == job.kind:
                other.cost = median_low(costs)
        return result

    async def _in_worker(self, job: _Job) -> tuple[Any, float]:
        loop, stop = asyncio.get_running_loop(), threading.Event()
        sandbox = self._long_sandbox if job.is_long else self._sandbox
        call = partial(
            sandbox.run,
            partial(_timed, time.process_time, job.function, job.arguments),
            seconds=job.seconds or TIME_LIMIT_SECONDS,
            on_status=lambda status: loop.call_soon_threadsafe(job.report, status),
            stop=stop,
        )
        try:
            return await in_waiting_thread(call)
        finally:
            stop.set()
            if timer := self._idle_timers.get(sandbox):
                timer.cancel()
            self._idle_timers[sandbox] = loop.call_later(_IDLE_SECONDS, sandbox.end_idle_workers)

    async def _in_thread(self, job: _Job) -> tuple[Any, float]:
        """A job gives up its place while it only waits, and the quick place once it proves slow."""
        clock: Callable[[], float] = float  # It reads 0 until the thread has begun.

        def call() -> tuple[Any, float]:
            nonlocal clock
            clock = cpu_clock()
            return _timed(time.thread_time, job.function, job.arguments)

        running = asyncio.ensure_future(in_waiting_thread(call))
        await asyncio.wait([running], timeout=_QUICK_SECONDS)
        while not running.done():
            before = clock()
            await asyncio.wait([running], timeout=_QUICK_SECONDS)
            if clock() - before < _QUICK_SECONDS / 20:
                job.place = None
            elif not job.place or all(other.place != "slow thread" for other in self._jobs):
                job.place = "slow thread"
            self._dispatch()
        return running.result()


def _timed(
    clock: Callable[[], float], function: Callable[..., _T], arguments: tuple[Any, ...]
) -> tuple[_T, float]:
    began = clock()
    return function(*arguments), clock() - began


def _kind(function: Callable[..., Any], arguments: tuple[Any, ...], size: int | None) -> Hashable:
    """Jobs cost about the same if they share a function, a rough size and their named choices.

    A choice is a word such as "unigram" or "map", in an argument or in one of its fields.
    """
    function = function.func if isinstance(function, partial) else function
    values = list(arguments)
    for argument in arguments:
        values += getattr(argument, "__dict__", {}).values()
    words = [each for each in values if isinstance(each, str) and len(each) < 20]
    name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "")
    return name, size and size.bit_length(), *filter(str.isidentifier, words)
