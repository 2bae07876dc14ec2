"""Tallying a parallel text in portions, on every worker, in a way that can stop and go on."""

import asyncio
from collections.abc import Sequence

from tokviz.features.languages.tally import Tally, joined, tally, tally_packed
from tokviz.files.translations.parallel import Parallel, portions, unpack
from tokviz.runtime.jobs import JobRunner
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.recipe import Recipe

_PORTION_BYTES = 400_000
# Less than this is tallied sooner than a worker starts.
_THREAD_BYTES = 100_000


class Measurement:
    """What is finished is kept when a run is cancelled, and the next run does the rest."""

    def __init__(self, text: Parallel, codes: Sequence[str] | None = None) -> None:
        self._columns = {code: text.columns[code] for code in codes or text.columns}
        self._portions = {
            code: list(portions(column, _PORTION_BYTES)) for code, column in self._columns.items()
        }
        self._done: dict[tuple[str, int], Tally] = {}
        self._size = sum(map(len, self._columns.values()))
        self._running = asyncio.Lock()
        self.share_done = 0.0

    async def run(
        self, jobs: JobRunner, recipe: Recipe, engine: Engine | None = None
    ) -> dict[str, Tally]:
        """An `engine` that is loaded already, and known to be quick, does a small text itself."""
        if engine and self._size <= _THREAD_BYTES:
            return await asyncio.to_thread(self._tally_with, engine)
        async with self._running:
            await self._tally_in_workers(jobs, recipe)
        return {
            code: joined([self._done[code, part.start] for part in parts])
            for code, parts in self._portions.items()
        }

    def _tally_with(self, engine: Engine) -> dict[str, Tally]:
        return {code: tally(engine, unpack(column)) for code, column in self._columns.items()}

    async def _tally_in_workers(self, jobs: JobRunner, recipe: Recipe) -> None:
        waiting = ((code, part) for code, parts in self._portions.items() for part in parts)

        async def keep_one_worker_busy() -> None:
            # A job for each portion, so that other people's jobs get their turn in between.
            for code, part in waiting:
                if (code, part.start) not in self._done:
                    portion = self._columns[code][part]
                    self._done[code, part.start] = await jobs.run(tally_packed, recipe, portion)
                    self.share_done += len(portion) / max(1, self._size)

        tasks = [asyncio.create_task(keep_one_worker_busy()) for _ in range(jobs.workers)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
