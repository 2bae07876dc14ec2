"""Where a request's work runs: on the spot, in a thread, or in a worker, by its size."""

import asyncio
import math

from tokviz.runtime.session import Services
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.recipe import measure
from tokviz.tokenizers.spans import NO_TOKENS
from tokviz.tokenizers.split import Edit, Split
from tokviz.tokenizers.summary import Summary, summarize
from tokviz.ui.messages.base import Typed

# Handing a little work to a thread takes longer than doing it.
_INLINE_BYTES = 2_500
_THREAD_BYTES = 250_000
# Lossless engines are five times as fast and release the GIL, and a worker takes 0.7 s to start.
_LOSSLESS_THREAD_BYTES = 1_500_000

Result = tuple[Split, Summary]


class Workshop:
    def __init__(self, services: Services) -> None:
        self.jobs = services.jobs
        self.shelf = services.tokenizers
        self.results = services.results
        self.runs = services.runs

    async def split(
        self, held: LoadedTokenizer, source: Typed, earlier: Split | None = None
    ) -> Result:
        """With an `earlier` split of the same page, only what changed is encoded."""
        engine, options = held.engine, source.options
        if earlier is None or earlier.engine is not engine or earlier.options != options:
            earlier = Split(engine, "", b"", NO_TOKENS, options)
        edit = Edit.between(earlier, source.text)
        # Other engines decode all of the text to check the round trip, however small the edit.
        work: float = len(edit.stretch) if engine.lossless else len(edit.data)
        if not (engine.lossless or engine.separable):  # Nobody vouches for its speed.
            work = math.inf
        is_modest = len(edit.data) <= _THREAD_BYTES
        if work <= _INLINE_BYTES and is_modest:
            return _apply(edit)
        if is_modest or (engine.lossless and work <= _LOSSLESS_THREAD_BYTES):
            return await asyncio.to_thread(_apply, edit)
        spans, summary = await self.jobs.run(measure, held.recipe, edit.text, options)
        return Split(engine, edit.text, edit.data, spans, options), summary


def _apply(edit: Edit) -> Result:
    split = edit.apply()
    return split, summarize(split)
