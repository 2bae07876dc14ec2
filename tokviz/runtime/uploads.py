"""The one store of uploads. Each is kept under an unguessable handle, in its visitor's share."""

import io
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, cast

from tokviz._limits import MB
from tokviz.errors import ExpiredError
from tokviz.files.bundles import File

_T = TypeVar("_T")

UPLOAD_PREFIX = "upload:"
KEPT_SECONDS = 12 * 3600
KEPT_BYTES = 1_200 * MB
SHARE_BYTES = 600 * MB
# Any upload counts as at least this much, so that their number is bounded too.
_LEAST_BYTES = 1 * MB


class Visitor(NamedTuple):
    address: str
    tab: str
    """It tells apart the people behind one proxy or one school's router."""


@dataclass(frozen=True, eq=False)
class Upload(Generic[_T]):
    title: str
    content: _T
    size: int
    """About how many bytes of memory it takes."""
    is_encoding_guessed: bool = False


@dataclass(frozen=True)
class UploadKind(Generic[_T]):
    """A set of files that a page takes."""

    name: str
    limit: int
    read: Callable[[Sequence[File], str | None], Upload[_T]]
    """From the files and their encoding, if the user named one. It runs in a worker process."""
    if_expired: str
    """What the user is told. The store's rule takes the place of `{rule}`."""


def read_files(
    kind: UploadKind[_T], body: bytes, manifest: list[tuple[str, int]], encoding: str | None
) -> Upload[_T]:
    """The files follow the body's first line. A worker copies them out, so that no key waits."""
    stream = io.BytesIO(body)
    stream.readline()
    return kind.read([File(name, stream.read(size)) for name, size in manifest], encoding)


EXPIRY_RULE = "uploads last 12 hours at most, and end when the server stops or needs the room"


class _Kept(NamedTuple):
    kind: str
    upload: Upload[Any]
    visitor: Visitor
    size: int
    expires: float


class UploadStore:
    """Only the event loop's thread may use it."""

    def __init__(self, kept_bytes: int = KEPT_BYTES, share_bytes: int = SHARE_BYTES) -> None:
        self._kept_bytes, self._share_bytes = kept_bytes, share_bytes
        # The oldest comes first.
        self._kept: dict[str, _Kept] = {}

    def add(self, kind: str, upload: Upload[Any], visitor: Visitor, handle: str = "") -> str:
        handle = handle or UPLOAD_PREFIX + secrets.token_urlsafe(18)
        size = min(max(upload.size, _LEAST_BYTES), self._share_bytes)
        self._kept.pop(handle, None)
        self._make_room(visitor, size)
        self._kept[handle] = _Kept(kind, upload, visitor, size, time.monotonic() + KEPT_SECONDS)
        return handle

    def find(self, kind: str, handle: str) -> Upload[Any] | None:
        self.drop_expired()
        kept = self._kept.get(handle)
        return kept.upload if kept and kept.kind == kind else None

    def get(self, kind: UploadKind[_T], handle: str) -> Upload[_T]:
        if (upload := self.find(kind.name, handle)) is None:
            raise ExpiredError(kind.if_expired.format(rule=EXPIRY_RULE))
        return cast(Upload[_T], upload)

    def drop_expired(self) -> None:
        now = time.monotonic()
        while self._kept and self._kept[oldest := next(iter(self._kept))].expires < now:
            del self._kept[oldest]

    def _make_room(self, newcomer: Visitor, size: int) -> None:
        """A visitor past an equal share gives up their own oldest. Else whoever holds most does."""
        self.drop_expired()
        while True:
            held = Counter[Visitor]()
            for kept in self._kept.values():
                held[kept.visitor] += kept.size
            is_full = held.total() + size > self._kept_bytes
            equal_share = self._kept_bytes // len({*held, newcomer})
            share = min(self._share_bytes, equal_share) if is_full else self._share_bytes
            if held[newcomer] and held[newcomer] + size > share:
                giver = newcomer
            elif is_full:
                giver = _largest_holder(held, newcomer, size)
            else:
                return
            del self._kept[next(key for key, kept in self._kept.items() if kept.visitor == giver)]


def _largest_holder(held: Counter[Visitor], newcomer: Visitor, size: int) -> Visitor:
    """The address counts first, so that opening more tabs gains nobody a larger share."""
    wanted = held + Counter({newcomer: size})
    by_address = Counter[str]()
    for visitor, amount in wanted.items():
        by_address[visitor.address] += amount
    return max(held, key=lambda visitor: (by_address[visitor.address], wanted[visitor]))
