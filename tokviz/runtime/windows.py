"""From the part of a view that a scrolling pane asks for to the blocks that it lacks."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from tokviz.render.blocks import View, ViewName
from tokviz.runtime.options import Place, SpecialTokenOptions, setting

_Rows = Annotated[int, Field(ge=0, le=2_000)]


class Window(BaseModel, frozen=True):
    """The part of a view around a position, or else around a token."""

    view: ViewName | Literal["savings"]
    at: Place | None = None
    token: Place | None = None
    showing: tuple[Place, Place] | None = None
    """What is on screen. If the token is within it, nothing more is sent."""
    above: _Rows
    below: _Rows
    columns: int = Field(ge=1, le=1_000)
    reveal: bool = False
    have: list[str] = []
    """Fingerprints of blocks that need not be sent again."""


class PaneOptions(SpecialTokenOptions):
    """For a page whose panes follow the caret of an editor."""

    caret: Place = setting(0, in_link=False)
    """It is in UTF-16 units, as the browser counts."""
    windows: list[Window] = setting([], in_link=False, max_length=8)


def byte_offset(text: str, caret: int) -> int:
    """From the browser's UTF-16 units to UTF-8 bytes."""
    if text.isascii():
        return min(caret, len(text))
    before = text[:caret].encode("utf-16-le")[: 2 * caret]
    return len(before.decode("utf-16-le", errors="ignore").encode())


def fill_window(view: View, window: Window, target: int | None) -> dict[str, Any]:
    """Around the window's own position if it has one, and else around `target`."""
    if window.at is not None or target is None:
        at, target = window.at or 0, None
    else:
        at = view.position_of(target)
    wanted = view.window(at, window.above, window.below, window.columns)
    if window.showing and window.showing[0] <= at <= window.showing[1]:
        top, bottom = window.showing
        wanted = [block for block in wanted if block.stop > top and block.start <= bottom] or wanted
    have = set(window.have)
    blocks = []
    for block in wanted:
        key = view.fingerprint(block)
        parts = None if key in have else view.parts(block)
        blocks.append({"start": block.start, "end": block.stop, "key": key, "parts": parts})
    return {"view": window.view, "length": view.length, "at": at, "token": target, "blocks": blocks}
