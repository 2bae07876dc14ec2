"""Running a command in this process, for tests that are not about the process itself."""

import io
import os
import subprocess
import sys
from unittest import mock

from tokviz.cli.main import main


def tokviz_here(*arguments, stdin=b"", **env):
    """It gives what `tests.support.tokviz` does, without half a second to start Python."""
    streams = {
        name: io.TextIOWrapper(io.BytesIO(content), "utf-8", "backslashreplace", write_through=True)
        for name, content in (("stdin", stdin), ("stdout", b""), ("stderr", b""))
    }
    with (
        mock.patch.multiple(sys, **streams),
        mock.patch.dict(os.environ, {"NO_COLOR": "", "FORCE_COLOR": "", **env}),
        # Both would act on the descriptors of the test run.
        mock.patch("tokviz.runtime.terminal.mute_native_libraries"),
        mock.patch("tokviz.runtime.terminal._STDIN", -1),
    ):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as ending:
            status = ending.code
    stdout, stderr = (streams[name].buffer.getvalue() for name in ("stdout", "stderr"))
    return subprocess.CompletedProcess(arguments, status, stdout, stderr)
