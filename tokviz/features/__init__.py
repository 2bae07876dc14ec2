"""One package for each page. Its `page.py` declares the page, and no package imports another."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tokviz.runtime.page import Page

# The order is the navigation's: inspect, learn, cost.
NAMES = (
    "explore",
    "compare",
    "numbers",
    "glitch",
    "lessons",
    "train",
    "vocabulary",
    "languages",
    "chat",
    "chunks",
)


@cache
def pages() -> "dict[str, Page[Any]]":
    return {name: import_module(f"{__name__}.{name}.page").page for name in NAMES}
