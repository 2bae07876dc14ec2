"""Writing a file whole or not at all, and never over an input."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tokviz.errors import InputError, brief

PARTIAL_FILES = f".*.{'[0-9a-f]' * 8}.part"
"""The pattern of the files that a process leaves if it is killed while it writes."""

# A name near the system's limit must leave room for the ending of a partial file.
_STEM_CHARS = 50


@contextmanager
def whole_file(target: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """What is written takes the place of `target` only when all of it is on the disk."""
    draft = target.with_name(f".{target.name[:_STEM_CHARS]}.{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def is_same_file(one: Path | int, other: Path | int) -> bool:
    """Whether two paths or descriptors lead to one regular file, through links of any kind."""
    try:
        first, second = map(os.stat, (one, other))
    except OSError:
        return False
    return stat.S_ISREG(first.st_mode) and os.path.samestat(first, second)


def save(path: Path, content: bytes) -> None:
    """Write a file that the user named. A link stays a link, and a file keeps its permissions."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        with suppress(FileNotFoundError):
            target.open("r+b").close()  # Replacing would ignore that the file is read-only.
        with whole_file(target) as stream:
            if target.exists():
                shutil.copymode(target, stream.name)
            stream.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {brief(path)}: {error.strerror}.") from error
