"""A download goes in, runs in a thread while the page shows its progress, and stops on cancel."""

import threading
from collections.abc import Callable
from typing import TypeVar

from tokviz._threads import in_waiting_thread
from tokviz._worker import Status
from tokviz.files.download import Progress
from tokviz.runtime.session import Session

_T = TypeVar("_T")


async def stoppable(
    session: Session, work: Callable[[Progress], _T], describe: Callable[[int, int | None], Status]
) -> _T:
    """`describe` is given the bytes received and the total, if that is known."""
    stopped, status = threading.Event(), describe(0, None)

    def report(name: str, done: int, total: int | None) -> None:
        nonlocal status
        if stopped.is_set():
            raise _StoppedError
        status = describe(done, total)

    try:
        with session.progress(lambda: status):
            return await in_waiting_thread(work, report)
    finally:
        stopped.set()


class _StoppedError(Exception):
    """It ends the thread's download once nobody waits for it."""
