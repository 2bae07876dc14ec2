"""From a corpus and a setup to the animation's script, its offline page, or the tokenizer.

These are apart from page.py, since a new worker would take twice as long to import that.
"""

import json
import posixpath
import re
from base64 import b64encode

from tokviz._limits import MAX_ANIMATED_MERGES
from tokviz._paths import read_asset
from tokviz.features.train.script import script_for
from tokviz.features.train.tokenizer_file import tokenizer_json
from tokviz.features.train.training import Setup, train
from tokviz.render.templates import fill_template

_ENTRY = "train/standalone.js"
_IMPORT = re.compile(r'^(import [^;]*? from )"(\.[^"]+)";', re.MULTILINE)


def script_json(text: str, setup: Setup) -> str:
    """As one string, a large script costs the event loop little to send."""
    return json.dumps(script_for(text, setup), separators=(",", ":"))


def tokenizer_file(text: str, setup: Setup) -> str:
    return tokenizer_json(train(text, setup, MAX_ANIMATED_MERGES))


def offline_page(text: str, setup: Setup, word: str, quiz: bool) -> str:
    script = script_for(text, setup)
    return fill_template(
        "train/standalone", script=script, trial=word, quiz=quiz, entry=_ENTRY, modules=_modules()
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
