"""Heavy work runs in processes that can be killed, under time and memory limits.

Threads would not do: they cannot be stopped, and several engine calls hold the GIL.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from tokviz.errors import TokvizError, brief

_T = TypeVar("_T")

TIME_LIMIT_SECONDS = 120.0
MEMORY_LIMIT_BYTES = 6 * 2**30
# With the usual 64 KB, a large upload takes thousands of turns to cross.
_PIPE_BYTES = 1 << 20
_IDLE_SECONDS = 90.0
_OUT_OF_MEMORY = "The work crashed or ran out of memory, and was stopped. Try a smaller input."


class _Worker:
    """The pickles on its pipes are our own calls and results, never users' files."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps the current folder, which may hold anything, off the import path.
            [sys.executable, "-P", "-c", "from tokviz._jobs import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._calls = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)
        if sys.platform == "linux":
            import fcntl

            for pipe in (self._calls, self._results):
                with suppress(OSError):  # The system allows less.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[bool, Any]:
        pickle.dump((function, arguments), self._calls)
        self._calls.flush()
        return cast(tuple[bool, Any], pickle.load(self._results))

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._calls, self._results):
            with suppress(OSError):
                pipe.close()


class JobRunner:
    """Workers start when needed, stay warm for a while, and die with a cancelled job."""

    def __init__(self, workers: int = 2) -> None:
        self.workers = workers
        self._slots = asyncio.Semaphore(workers)
        self._idle: dict[_Worker, asyncio.TimerHandle] = {}

    async def run(
        self, function: Callable[..., _T], *arguments: object, seconds: float = TIME_LIMIT_SECONDS
    ) -> _T:
        async with self._slots:
            worker = self._take()
            try:
                call = asyncio.to_thread(worker.call, function, arguments)
                succeeded, value = await asyncio.wait_for(call, seconds)
            except BaseException as error:
                worker.kill()
                if isinstance(error, TimeoutError):
                    raise TokvizError(
                        f"The work took over {seconds:g} s and was stopped. Try a smaller input."
                    ) from error
                if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                    raise TokvizError(_OUT_OF_MEMORY) from error
                raise
            loop = asyncio.get_running_loop()
            self._idle[worker] = loop.call_later(_IDLE_SECONDS, self._retire, worker)
        if not succeeded:
            raise value
        return cast(_T, value)

    def close(self) -> None:
        for worker in list(self._idle):
            self._retire(worker)

    def _take(self) -> _Worker:
        if not self._idle:
            return _Worker()
        worker, timer = self._idle.popitem()
        timer.cancel()
        return worker

    def _retire(self, worker: _Worker) -> None:
        self._idle.pop(worker).cancel()
        worker.kill()


def serve() -> None:
    """A worker's whole life. It ends when the server's end of the pipe closes."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not write into the results.
    with suppress(EOFError):
        while True:
            pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), results)
            results.flush()


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[bool, Any]:
    try:
        return True, function(*arguments)
    except TokvizError as error:
        return False, error
    except MemoryError:
        return False, TokvizError(_OUT_OF_MEMORY)
    except Exception as error:
        return False, TokvizError(f"The work failed ({type(error).__name__}: {brief(error)}).")
