"""Heavy work runs in processes that can be killed, under time and memory limits.

Threads would not do: they cannot be stopped, and several engine calls hold the GIL.
"""

import asyncio
from collections.abc import Callable
from typing import TypeVar, cast

from tokviz._threads import in_waiting_thread
from tokviz._worker import GONE, TIME_LIMIT_SECONDS, Status, Worker, out_of_memory, out_of_time

_A = TypeVar("_A")
_T = TypeVar("_T")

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
        size: int | None = None,
        seconds: float = TIME_LIMIT_SECONDS,
        is_long: bool = False,
        on_status: Callable[[Status], None] | None = None,
    ) -> _T:
        """Call a function whose arguments and result can be pickled.

        `size` is the input's characters. Without it, the call always runs in a worker process.
        `is_long` work takes minutes, and leaves a worker free for the rest.
        """
        if size is not None and size <= 100_000:
            return await self.in_thread(function, *arguments)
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

    async def in_thread(
        self,
        function: Callable[..., _T],
        *arguments: object,
        on_status: Callable[[Status], None] | None = None,
    ) -> _T:
        """Call a function that needs what the server holds in memory."""
        return await asyncio.to_thread(function, *arguments)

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
