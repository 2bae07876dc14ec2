"""The blocks of a view that a pane asks for."""

from typing import Any

from tokviz.render.blocks import View
from tokviz.ui.messages.base import Window


def byte_offset(text: str, caret: int) -> int:
    """The browser counts in UTF-16 units."""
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
