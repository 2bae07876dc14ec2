"""The animation as one HTML file that plays with no server and no network."""

import json
import posixpath
import re
from base64 import b64encode
from html import escape
from typing import Any

from tokviz._paths import read_asset
from tokviz.render.templates import fill_template

_ENTRY = "train/standalone.js"
_STYLES = (
    "shared/tokens",
    "shared/controls",
    "shared/steps",
    "train/parts",
    "train/stage",
    "train/standalone",
)
_IMPORT = re.compile(r'^(import [^;]*? from )"(\.[^"]+)";', re.MULTILINE)


def animation_page(script: dict[str, Any], trial: str, quiz: bool) -> str:
    opening = _embedded([script, trial, quiz])
    title = f"How {script['title']} learns a vocabulary"
    styles = "".join(read_asset(f"{name}.css") for name in _STYLES)
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{styles}</style>"
        f'<script type="importmap">{_embedded({"imports": _modules()})}</script></head>'
        f'<body class="tv tv-app"><h1>{escape(title)}</h1>{fill_template("train/stage")}'
        f'<script type="application/json" id="script">{opening}</script>'
        f'<script type="module">import "tokviz/{_ENTRY}";</script></body></html>'
    )


def _embedded(value: object) -> str:
    """No corpus can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _modules() -> dict[str, str]:
    """The page's own modules as data addresses, where a relative import would have no base."""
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
