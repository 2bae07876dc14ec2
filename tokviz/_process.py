"""Ctrl-C and the standard streams. This loads before the rest, so it imports little."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Ctrl-C ends the process at once, for code that turns KeyboardInterrupt into other errors."""
    previous = signal.signal(signal.SIGINT, lambda number, frame: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def prepare_streams() -> None:
    """A closed stream gets the null device, or the next file opened would take its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(null, mode, errors="backslashreplace"))
    if isinstance(sys.stdout, io.TextIOWrapper):  # Pieces need more than a legacy code page.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def drop_unwritable_output() -> None:
    """Python would try it again at exit, and print the error."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
