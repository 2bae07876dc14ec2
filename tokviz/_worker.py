"""A call goes in, runs in a process that can be killed, and its result or its error comes out.

A multiprocessing pool, pebble's included, would import the server's script and the current
folder's modules in each worker, and would break when an idle worker dies.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import IO, Any, TypeVar, cast

import psutil

from tokviz._limits import MB
from tokviz.errors import TokvizError, brief
from tokviz.files import guests

TIME_LIMIT_SECONDS = 120.0
# With the usual 64 KB, a large upload takes thousands of turns to cross.
_PIPE_BYTES = 1 << 20
# A worker whose server has died ends itself this long after its time is up.
_GRACE_SECONDS = 5
_NICENESS = 10
_WATCH_SECONDS = 0.05
# A process seldom returns freed memory to the system, so one that is larger after a call is ended.
_KEPT_BYTES = 750 * MB
_OUT_OF_MEMORY = "The work crashed or ran out of memory, and was stopped. Try a smaller input."

_T = TypeVar("_T")

Status = tuple[str, float | None]
"""What is being done, and how much of it is."""

_listeners: list[IO[bytes]] = []


class ExhaustedError(TokvizError):
    """The work ran out of time or memory."""


class _NotTakenError(ExhaustedError):
    """The worker died before it had read the call."""


class Sandbox:
    """Workers that start when needed and are used again. Calls block, and may come from any thread.

    `prepare` runs first in each new worker, and does not count towards a call's time limit.
    """

    def __init__(
        self, prepare: Callable[[], object] | None, memory_bytes: int, workers: int = 3
    ) -> None:
        self._prepare = prepare
        self._memory_bytes = memory_bytes
        self._slots = threading.Semaphore(workers)
        self._idle: list[_Worker] = []

    def run(
        self,
        function: Callable[..., _T],
        *arguments: object,
        seconds: float,
        on_status: Callable[[Status], object] | None = None,
        stop: threading.Event | None = None,
    ) -> _T:
        """Another thread can set `stop` to kill the call."""
        call = _pickled(function, arguments)
        with self._slots:
            worker = self._take_idle() or self._start()
            try:
                succeeded, value = worker.call(call, seconds, on_status, stop)
            except _NotTakenError:
                worker = self._start()
                succeeded, value = worker.call(call, seconds, on_status, stop)
            if worker.used_bytes() > _KEPT_BYTES:
                worker.kill()
            else:
                self._idle.append(worker)
        if not succeeded:
            raise value
        return cast(_T, value)

    def end_idle_workers(self) -> None:
        while worker := self._take_idle():
            worker.kill()

    def _take_idle(self) -> "_Worker | None":
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _start(self) -> "_Worker":
        worker = _Worker(self._memory_bytes)
        if self._prepare:
            worker.call(_pickled(self._prepare, ()), TIME_LIMIT_SECONDS, None, None)
        return worker


class _Worker:
    """The pickles on its pipes are our own calls and results, never users' files."""

    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        self._process = subprocess.Popen(
            # -P keeps the current folder, which may hold anything, off the import path.
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({memory_bytes})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._pid = self._process.pid
        self._calls = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)
        if sys.platform == "linux":
            import fcntl

            for pipe in (self._calls, self._results):
                with suppress(OSError):  # The system may allow less.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def call(
        self,
        call: list[bytes],
        seconds: float,
        on_status: Callable[[Status], object] | None,
        stop: threading.Event | None,
    ) -> tuple[bool, Any]:
        """Whether it succeeded, and its result or its error. If this raises, the worker is gone."""
        deadline, finished = time.monotonic() + seconds, threading.Event()
        stop = stop or threading.Event()
        watcher = threading.Thread(target=self._watch, args=(deadline, finished, stop), daemon=True)
        watcher.start()
        is_taken = False
        try:
            pickle.dump((sum(map(len, call)), seconds, guests.serving.get()), self._calls)
            self._calls.writelines(call)
            self._calls.flush()
            # On Windows, the process that was started may be only a launcher of the real one.
            self._pid, is_taken = pickle.load(self._results), True
            while (reply := pickle.load(self._results))[0] is None:
                if on_status:
                    on_status(reply[1])
            return cast(tuple[bool, Any], reply)
        except BaseException as error:
            self.kill()
            if not isinstance(error, EOFError | OSError | ValueError | pickle.UnpicklingError):
                raise
            if time.monotonic() > deadline:
                too_long = f"The work took over {seconds:g} s and was stopped. Try a smaller input."
                raise ExhaustedError(too_long) from error
            failure = ExhaustedError if is_taken or stop.is_set() else _NotTakenError
            raise failure(_OUT_OF_MEMORY) from error
        finally:
            finished.set()
            watcher.join()  # Otherwise it could kill the next call.

    def _watch(self, deadline: float, finished: threading.Event, stop: threading.Event) -> None:
        """The server enforces the limits, because native code can hold a worker's GIL for ever."""
        while not finished.wait(_WATCH_SECONDS):
            is_too_large = self.used_bytes() > self._memory_bytes
            if is_too_large or stop.is_set() or time.monotonic() > deadline:
                self._process.kill()

    def used_bytes(self) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(self._pid).memory_info().rss)
        return 0

    def kill(self) -> None:
        self._process.kill()
        # On a busy machine a large process is slow to go, and nobody should wait for that.
        threading.Thread(target=self._clear_away, daemon=True).start()

    def _clear_away(self) -> None:
        self._process.wait()
        for pipe in (self._calls, self._results):
            with suppress(OSError):
                pipe.close()


def _pickled(function: Callable[..., object], arguments: tuple[object, ...]) -> list[bytes]:
    """The parts hold large bytes uncopied. Copying an upload would keep the GIL from every key."""
    parts: list[bytes] = []
    # Protocol 5, the default from Python 3.14, would write arrays as buffers that have no length.
    pickle.dump((function, arguments), SimpleNamespace(write=parts.append), protocol=4)
    return parts


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def tell(label: str, share: float | None = None) -> None:
    """Send a job's status to whoever waits for it. Outside a worker it does nothing."""
    for replies in _listeners:
        _send(replies, (None, (label, share)))


def serve(memory_bytes: int) -> None:
    """Answer calls in a worker, until the server's end of the pipe closes."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    if sys.platform != "win32":  # Other people's typing comes first.
        os.nice(_NICENESS)
    alarm = getattr(signal, "alarm", lambda seconds: 0)
    replies = os.fdopen(os.dup(1), "wb")
    _listeners.append(replies)
    os.dup2(2, 1)  # A library that prints must not write into the replies.
    with suppress(EOFError):
        while True:
            size, seconds, for_guest = pickle.load(sys.stdin.buffer)
            call = sys.stdin.buffer.read(size)
            _send(replies, os.getpid())
            guests.serving.set(for_guest)
            alarm(int(seconds) + _GRACE_SECONDS)
            _send(replies, _outcome(call))
            alarm(0)
            del call


def _outcome(call: bytes) -> tuple[bool, Any]:
    try:
        # Unpickling a tokenizer loads it, which can fail and must obey the rules for guests.
        function, arguments = pickle.loads(call)
        return True, function(*arguments)
    except TokvizError as error:
        return False, error
    except MemoryError:
        return False, ExhaustedError(_OUT_OF_MEMORY)
    except Exception as error:
        return False, TokvizError(f"The work failed ({type(error).__name__}: {brief(error)}).")
