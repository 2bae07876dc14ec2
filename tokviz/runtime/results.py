"""Costly results, kept for whoever asks the same next."""

import asyncio
import pickle
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from cachetools import TTLCache

from tokviz._limits import MB
from tokviz.runtime.uploads import KEPT_SECONDS

_T = TypeVar("_T")
_KEPT_BYTES = 60 * MB
_LEAST_BYTES = 10_000


def _weight(result: object) -> int:
    return min(_KEPT_BYTES, _LEAST_BYTES + len(pickle.dumps(result)))


class Results:
    """A key must hold the handle of any upload that its result was made from.

    Only the event loop's thread may use it.
    """

    def __init__(self) -> None:
        self._kept: TTLCache[Hashable, Any] = TTLCache(_KEPT_BYTES, KEPT_SECONDS, getsizeof=_weight)
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def get(self, key: Hashable) -> Any:
        return self._kept.get(key)

    async def once(self, key: Hashable, work: Callable[[], Awaitable[_T]]) -> _T:
        """A class that asks for one result at one moment waits for the first who asked."""
        async with self._turns.setdefault(key, asyncio.Lock()):
            if (result := self._kept.get(key)) is None:
                result = self._kept[key] = await work()
            return cast(_T, result)
