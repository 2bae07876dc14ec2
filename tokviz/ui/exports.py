"""Downloads and copies, made afresh from the text that the page sends."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from tokviz.features.compare import documents as comparison_pages
from tokviz.features.compare import scoreboard
from tokviz.features.compare.comparison import baseline_of, encode_speeds
from tokviz.features.compare.options import ComparisonExport, VersionsExport
from tokviz.features.compare.rows import ComparisonRow
from tokviz.features.compare.savings import savings_csv
from tokviz.features.compare.shortening import weigh_versions
from tokviz.features.languages import downloads
from tokviz.tokenizers.split import to_utf8
from tokviz.ui.messages.parsing import Export
from tokviz.ui.workshop import Workshop


async def export_chunks(wanted: Export, workshop: Workshop) -> Iterable[str | bytes]:
    content = await _MAKERS[wanted.op](wanted, workshop)
    return [content] if isinstance(content, str | bytes) else content


async def _comparison(wanted: ComparisonExport, workshop: Workshop) -> str:
    to_utf8(wanted.text)
    rows = await asyncio.gather(
        *(ComparisonRow(workshop, name).start(wanted) for name in wanted.tokenizers)
    )
    baseline, speeds = (
        baseline_of(rows, wanted.baseline),
        await asyncio.to_thread(encode_speeds, rows),
    )
    if wanted.format == "csv":
        return scoreboard.table_csv(rows, baseline, speeds)
    page = comparison_pages.comparison_page
    return await asyncio.to_thread(page, rows, baseline, speeds, wanted.view)


async def _versions(wanted: VersionsExport, workshop: Workshop) -> str:
    held = await workshop.shelf.get(wanted.tokenizer)
    versions, warning = await weigh_versions(workshop, held, wanted)
    if wanted.format == "csv":
        return await asyncio.to_thread(savings_csv, versions)
    return await asyncio.to_thread(comparison_pages.savings_page, versions, held.title, warning)


_MAKERS: dict[str, Callable[[Any, Workshop], Awaitable[str | bytes | Iterable[str]]]] = {
    "compare": _comparison,
    "versions": _versions,
    "languages": downloads.download,
}
