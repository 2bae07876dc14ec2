"""The entry point. Every ending becomes an exit status and at most one line of error."""

import errno
import sys
from collections.abc import Sequence
from contextlib import suppress

from tokviz import _process
from tokviz.errors import TokvizError, brief

_READER_GONE = 141


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _run(argv)
    except TokvizError as error:
        return _fail(str(error))
    except OSError as error:
        if error.filename is not None:
            return _fail(f"Cannot use {brief(error.filename)}: {error.strerror}.")
        # The reader has gone, as in `| head`. Windows reports that as EINVAL.
        if isinstance(error, BrokenPipeError) or error.errno == errno.EINVAL:
            return _READER_GONE
        return _fail(f"The output is incomplete: {error.strerror or error}.")
    except KeyboardInterrupt:
        return _process.INTERRUPTED
    finally:
        _process.drop_unwritable_output()
    return 0


def _run(argv: Sequence[str] | None) -> None:
    try:
        with _process.exit_on_interrupt():
            _process.prepare_streams()
            # Loading takes half a second, in which Ctrl-C must already be handled.
            from tokviz.cli import commands

            arguments = commands.parse(sys.argv[1:] if argv is None else argv)
        commands.run(arguments)
    finally:
        sys.stdout.flush()


def _fail(message: str) -> int:
    with suppress(OSError):
        print(f"tokviz: {brief(message, 1000)}", file=sys.stderr)
    return 1
