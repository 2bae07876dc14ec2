"""Heavy work runs in processes that can be killed, under time and memory limits.

Threads would not do: they cannot be stopped, and several engine calls hold the GIL.
"""

import asyncio
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tokviz._threads import in_waiting_thread
from tokviz._worker import GONE, Status, Worker, out_of_memory, out_of_time

_A = TypeVar("_A")
_T = TypeVar("_T")

TIME_LIMIT_SECONDS = 120.0
MEMORY_LIMIT_BYTES = 6 * 2**30
_IDLE_SECONDS = 90.0


class JobRunner:
    """Workers start when needed, stay warm for a while, and die with a cancelled job."""

    def __init__(self, workers: int = 2) -> None:
        self.workers = workers
        self._slots = asyncio.Semaphore(workers)
        self._idle: dict[Worker, asyncio.TimerHandle] = {}

    async def run(
        self,
        function: Callable[..., _T],
        *arguments: object,
        seconds: float = TIME_LIMIT_SECONDS,
        on_status: Callable[[Status], None] | None = None,
    ) -> _T:
        async with self._slots:
            worker = self._take()
            try:
                call = in_waiting_thread(worker.call, function, arguments, seconds, on_status)
                succeeded, value = await asyncio.wait_for(call, seconds)
            except BaseException as error:
                worker.kill()
                if isinstance(error, TimeoutError):
                    raise out_of_time(seconds) from error
                if isinstance(error, GONE):
                    raise out_of_memory() from error
                raise
            loop = asyncio.get_running_loop()
            self._idle[worker] = loop.call_later(_IDLE_SECONDS, self._retire, worker)
        if not succeeded:
            raise value
        return cast(_T, value)

    def for_thread(self, function: Callable[[_A], _T]) -> Callable[[_A], _T]:
        """The function as a job that another thread can start and wait for."""
        loop = asyncio.get_running_loop()

        def call(argument: _A) -> _T:
            return asyncio.run_coroutine_threadsafe(self.run(function, argument), loop).result()

        return call

    def close(self) -> None:
        for worker in list(self._idle):
            self._retire(worker)

    def _take(self) -> Worker:
        if not self._idle:
            return Worker(MEMORY_LIMIT_BYTES)
        worker, timer = self._idle.popitem()
        timer.cancel()
        return worker

    def _retire(self, worker: Worker) -> None:
        self._idle.pop(worker).cancel()
        worker.kill()


class Sandbox:
    """For a stranger's code that should take moments, so that it never queues behind long jobs.

    Calls block, and may come from any thread. `prepare` runs first in a new worker, off the clock.
    """

    def __init__(self, prepare: Callable[[], object], memory_bytes: int, workers: int = 3) -> None:
        self._prepare = prepare
        self._memory_bytes = memory_bytes
        self._slots = threading.Semaphore(workers)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []

    def run(self, function: Callable[..., _T], *arguments: object, seconds: float) -> _T:
        with self._slots:
            worker = self._take()
            succeeded, value = _within(seconds, worker, function, arguments)
            with self._lock:
                self._idle.append(worker)
        if not succeeded:
            raise value
        return cast(_T, value)

    def _take(self) -> Worker:
        with self._lock:
            if self._idle:
                return self._idle.pop()
        worker = Worker(self._memory_bytes)
        _within(TIME_LIMIT_SECONDS, worker, self._prepare, ())
        return worker


def _within(
    seconds: float, worker: Worker, function: Callable[..., Any], arguments: tuple[Any, ...]
) -> tuple[bool, Any]:
    expired = threading.Event()

    def stop() -> None:
        expired.set()
        worker.kill()

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        outcome = worker.call(function, arguments, seconds)
    except BaseException as error:
        worker.kill()
        if not isinstance(error, GONE):
            raise
        raise out_of_time(seconds) if expired.is_set() else out_of_memory() from error
    finally:
        timer.cancel()
        timer.join()
    if expired.is_set():
        raise out_of_time(seconds)
    return outcome
