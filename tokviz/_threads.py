"""Threads that mostly wait, for a download or a worker, kept apart from those that compute.

Computing threads share the GIL with everyone's typing, so only a few may run. These may be many.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

_T = TypeVar("_T")
_WAITERS = ThreadPoolExecutor(64, "waiting")


async def in_waiting_thread(function: Callable[..., _T], *arguments: object) -> _T:
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_WAITERS, copy_context().run, function, *arguments)
