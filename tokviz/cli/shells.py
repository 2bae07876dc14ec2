"""A command line for the user to paste, quoted for their system's shells."""

import re
import shlex
import shutil
import sys
from pathlib import Path

_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")


def _program() -> str:
    """In a checkout, the command is usually not on PATH, and is called by its own path."""
    called = Path(sys.argv[0]).absolute()
    if called.stem == "tokviz" and called.is_relative_to(Path.cwd()) and not shutil.which("tokviz"):
        return str(called.relative_to(Path.cwd()))
    return "tokviz"


def command_lines(*arguments: str) -> list[str]:
    """One line, or one each for cmd and PowerShell where no quoting suits both."""
    words = [_program(), *arguments]
    if sys.platform != "win32":
        return [shlex.join(words)]
    line = " ".join(word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in words)
    escaped = re.sub(r"[$`]", r"`\g<0>", line)
    return [line] if escaped == line else [line, "or, in PowerShell:", escaped]
