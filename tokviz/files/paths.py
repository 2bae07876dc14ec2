"""Paths as people type them."""

import os
from pathlib import Path


def typed_path(text: str | Path) -> Path:
    """`~` is the home folder, but `~notes.txt` is a file if it exists or no user has that name."""
    # Path.expanduser raises for an unknown user, and Path.exists for a name that is too long.
    return Path(text if os.path.lexists(text) else os.path.expanduser(text))  # noqa: PTH111
