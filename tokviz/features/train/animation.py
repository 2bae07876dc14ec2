"""Turns a training script into one HTML file that plays with no server and no network."""

import posixpath
import re
from base64 import b64encode
from typing import Any

from tokviz._paths import read_asset
from tokviz.render.templates import fill_template

_ENTRY = "train/standalone.js"
_IMPORT = re.compile(r'^(import [^;]*? from )"(\.[^"]+)";', re.MULTILINE)


def animation_page(script: dict[str, Any], trial: str, quiz: bool) -> str:
    return fill_template(
        "train/standalone", script=script, trial=trial, quiz=quiz, entry=_ENTRY, modules=_modules()
    )


def _modules() -> dict[str, str]:
    """Maps modules to data: addresses, and renames their relative imports, which fail in those."""
    found: dict[str, str] = {}
    waiting = [_ENTRY]
    while waiting:
        path = waiting.pop()
        if f"tokviz/{path}" in found:
            continue
        source = read_asset(path)
        for statement in _IMPORT.finditer(source):
            waiting.append(
                posixpath.normpath(posixpath.join(posixpath.dirname(path), statement[2]))
            )
            source = source.replace(statement[0], f'{statement[1]}"tokviz/{waiting[-1]}";')
        found[f"tokviz/{path}"] = (
            "data:text/javascript;base64," + b64encode(source.encode()).decode()
        )
    return found
