"""A process that runs calls for us, and can be killed in the middle of one."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, Any, TypeVar, cast

import psutil

from tokviz.errors import TokvizError, brief
from tokviz.files import guests

# With the usual 64 KB, a large upload takes thousands of turns to cross.
_PIPE_BYTES = 1 << 20
# A worker whose server has died ends itself this long after its time is up.
_GRACE_SECONDS = 5
_NICENESS = 10
# Linux refuses a worker memory past its limit. Other systems do not, so the server measures it.
_MEASURES_MEMORY = sys.platform != "linux"
_MEASURE_SECONDS = 0.05

_T = TypeVar("_T")

Status = tuple[str, float | None]
"""What is being done, and how much of it is."""
_listeners: list[IO[bytes]] = []

GONE = (EOFError, OSError, ValueError, pickle.UnpicklingError)
"""What a call raises when its worker has died."""


class ExhaustedError(TokvizError):
    """The work ran out of time or memory."""


def out_of_memory() -> ExhaustedError:
    return ExhaustedError(
        "The work crashed or ran out of memory, and was stopped. Try a smaller input."
    )


def out_of_time(seconds: float) -> ExhaustedError:
    return ExhaustedError(f"The work took over {seconds:g} s and was stopped. Try a smaller input.")


class Worker:
    """The pickles on its pipes are our own calls and results, never users' files."""

    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        self._pid: int | None = None
        system_limit = None if _MEASURES_MEMORY else memory_bytes
        self._process = subprocess.Popen(
            # -P keeps the current folder, which may hold anything, off the import path.
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({system_limit})"],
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

    def call(
        self,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        seconds: float,
        on_status: Callable[[Status], None] | None = None,
    ) -> tuple[bool, Any]:
        """Whether it succeeded, and its result or its error. The caller keeps the time."""
        # On Windows, the process that was started may be only a launcher of the real one.
        pid = self._pid = self._pid or pickle.load(self._results)
        with self._memory_watch(pid) if _MEASURES_MEMORY else nullcontext():
            pickle.dump((function, arguments, seconds, guests.serving.get()), self._calls)
            self._calls.flush()
            while True:
                succeeded, value = pickle.load(self._results)
                if succeeded is not None:
                    return succeeded, value
                if on_status:
                    on_status(value)

    @contextmanager
    def _memory_watch(self, pid: int) -> Iterator[None]:
        """Kill the worker if it passes its limit. Its own threads could be kept from the GIL."""
        finished, killed = threading.Event(), threading.Event()

        def watch() -> None:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                while not finished.wait(_MEASURE_SECONDS):
                    if process.memory_info().rss > self._memory_bytes:
                        killed.set()
                        process.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
        if killed.is_set():  # It answered just before, and must not be given another call.
            raise EOFError

    def kill(self) -> None:
        self._process.kill()
        # On a busy machine a large process is slow to go, and nobody should wait for that.
        threading.Thread(target=self._clear_away, daemon=True).start()

    def _clear_away(self) -> None:
        self._process.wait()
        for pipe in (self._calls, self._results):
            with suppress(OSError):
                pipe.close()


def tell(label: str, share: float | None = None) -> None:
    """From a job, to whoever waits for it. Outside a worker it does nothing."""
    for results in _listeners:
        results.write(pickle.dumps((None, (label, share))))
        results.flush()


def serve(memory_bytes: int | None) -> None:
    """A worker's whole life. It ends when the server's end of the pipe closes."""
    if sys.platform == "linux" and memory_bytes:
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    if sys.platform != "win32":  # Other people's typing comes first.
        os.nice(_NICENESS)
    alarm = getattr(signal, "alarm", lambda seconds: 0)
    results = os.fdopen(os.dup(1), "wb")
    _listeners.append(results)
    os.dup2(2, 1)  # A library that prints must not write into the results.
    pickle.dump(os.getpid(), results)
    results.flush()
    with suppress(EOFError):
        while True:
            function, arguments, seconds, for_guest = pickle.load(sys.stdin.buffer)
            guests.serving.set(for_guest)
            alarm(int(seconds) + _GRACE_SECONDS)
            outcome = _outcome(function, arguments)
            alarm(0)
            pickle.dump(outcome, results)
            results.flush()
            del arguments, outcome


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[bool, Any]:
    try:
        return True, function(*arguments)
    except TokvizError as error:
        return False, error
    except MemoryError:
        return False, out_of_memory()
    except Exception as error:
        return False, TokvizError(f"The work failed ({type(error).__name__}: {brief(error)}).")


TIME_LIMIT_SECONDS = 120.0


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
