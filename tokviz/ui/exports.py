"""Downloads and copies, made afresh from the text that the page sends."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from tokviz.ui.messages.parsing import Export
from tokviz.ui.workshop import Workshop


async def export_chunks(wanted: Export, workshop: Workshop) -> Iterable[str | bytes]:
    content = await _MAKERS[wanted.op](wanted, workshop)
    return [content] if isinstance(content, str | bytes) else content


_MAKERS: dict[str, Callable[[Any, Workshop], Awaitable[str | bytes | Iterable[str]]]] = {}
