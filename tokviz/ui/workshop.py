"""Where a request's work runs: on the spot, in a thread, or in a worker, by its size."""

import asyncio

from tokviz._jobs import JobRunner
from tokviz.analysis.measure import measure
from tokviz.analysis.round_trip import RoundTrip
from tokviz.analysis.summary import Summary, count, summarize
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.ids import parse_ids, split_ids
from tokviz.tokenizers.split import Split, split_text, to_utf8
from tokviz.ui.messages import Source
from tokviz.ui.shelf import Held, Shelf

# Handing a short text to a thread takes longer than splitting it.
_INLINE_CHARS = 2_500
_THREAD_CHARS = 250_000


class Workshop:
    def __init__(self) -> None:
        self.jobs = JobRunner()
        self.shelf = Shelf(self.jobs)

    async def split(self, held: Held, source: Source) -> tuple[Split, Summary]:
        size = len(source.text)
        if size <= _INLINE_CHARS and held.entry and held.engine.byte_level:
            return _compute(held.engine, source)
        if size <= _THREAD_CHARS or source.from_ids:
            return await asyncio.to_thread(_compute, held.engine, source)
        data = to_utf8(source.text)
        spans, summary = await self.jobs.run(measure, held.recipe, source.text, source.options)
        return Split(held.engine, source.text, data, spans, source.options), summary


def _compute(engine: Engine, source: Source) -> tuple[Split, Summary]:
    if not source.from_ids:
        split = split_text(engine, source.text, source.options)
        return split, summarize(split)
    split = split_ids(engine, parse_ids(source.text))
    return split, Summary(count(split), RoundTrip(split.text.encode() == split.data), ())
