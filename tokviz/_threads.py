"""A blocking call goes in, runs in a thread apart from those of keys, and its result comes out."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

_T = TypeVar("_T")
# Threads start only when needed, and a whole class may be waiting for one download.
_THREADS = ThreadPoolExecutor(500, "waiting")


async def in_waiting_thread(function: Callable[..., _T], *arguments: object) -> _T:
    """For a call that mostly waits. One that computes needs a turn from the job runner."""
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_THREADS, copy_context().run, function, *arguments)


def cpu_clock() -> Callable[[], float]:
    """A clock on which the event loop can read the CPU seconds of the calling thread."""
    if sys.platform == "linux":
        return partial(time.clock_gettime, time.pthread_getcpuclockid(threading.get_ident()))
    # Other systems have no such clock, so this one counts every thread but the reader.
    return lambda: time.process_time() - time.thread_time()
