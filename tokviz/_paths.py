"""Where app.py, pages/ and assets/ are: inside an installed package, or beside it in a checkout."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"


@cache
def read_asset(path: str) -> str:
    return (ASSETS / path).read_text(encoding="utf-8")


@cache
def read_toml(path: str) -> dict[str, Any]:
    """All callers share the result, so none may change it."""
    return tomllib.loads(read_asset(path))
