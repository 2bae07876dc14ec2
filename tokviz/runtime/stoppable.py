"""A download in a thread that stops when whoever waits for it is cancelled."""

import threading
from collections.abc import Callable
from typing import TypeVar

from tokviz._threads import in_waiting_thread
from tokviz.files.download import Progress

_T = TypeVar("_T")


class _StoppedError(Exception):
    pass


async def stoppable(
    work: Callable[[Progress], _T], progress: Callable[[int, int | None], None]
) -> _T:
    stopped = threading.Event()

    def report(name: str, done: int, total: int | None) -> None:
        if stopped.is_set():
            raise _StoppedError
        progress(done, total)

    try:
        return await in_waiting_thread(work, report)
    finally:
        stopped.set()
