"""`Page`, the one declaration of a page, and `Reply`, what its `answer` gives."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from tokviz.render.panel import Panel
from tokviz.runtime.options import PageOptions
from tokviz.runtime.questions import Question
from tokviz.runtime.session import Session
from tokviz.runtime.uploads import UploadKind

_Options = TypeVar("_Options", bound=PageOptions)

Download = str | bytes | Iterable[str] | Panel
"""A file's content, whole or in parts. The browser draws a `Panel` as a PNG or an SVG."""


class Reply(dict[str, Any]):
    """The fields that the page's script draws. The controller draws the `panel` itself."""

    def __init__(self, panel: Panel | None = None, **fields: Any) -> None:
        super().__init__(fields)
        if panel:
            self["panel"] = panel.for_screen()


class LookUp(NamedTuple):
    """A request about the answer on screen, such as for the rows that have scrolled into view."""

    request: type[BaseModel]
    answer: Callable[[Any, Session], Awaitable[dict[str, Any] | None]]
    """It gives None if the request does not fit the last answer."""
    is_slow: bool = False
    """A slow one runs beside typing and scrolling."""


@dataclass(frozen=True, eq=False)
class Page(Generic[_Options]):
    name: str
    """Its package, its address, and its folder in assets/ with page.html, page.css and page.js."""
    label: str
    """Its name in the navigation."""
    title: str
    """The question that it answers."""
    options: type[_Options]
    answer: Callable[[_Options, Session], Awaitable[Reply]]
    exports: Mapping[str, Callable[[_Options, Session], Awaitable[Download]]] = field(
        default_factory=dict
    )
    """By the `data-format` of a download's button. PNG and SVG both come from "chart"."""
    look_ups: Mapping[str, LookUp] = field(default_factory=dict)
    uploads: Sequence[UploadKind[Any]] = ()
    questions: Sequence[type[Question]] = ()
    """The kinds of question that a lesson may ask about it."""
    data: Callable[[], Mapping[str, object]] = dict
    """What its HTML template and its script are given, besides what every page is."""
    stock_texts: Callable[[], Iterable[str]] = tuple
    """Its examples. They are nobody's work, so the editor keeps no way back to them."""
    styles: Sequence[str] = ("shared/figures", "shared/panel")
    """The sheets in assets/ that come before its page.css."""
    has_charts: bool = True
    script: str = ""
    """Its script in pages/, where that cannot have the page's name."""
