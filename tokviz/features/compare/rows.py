"""One row of a comparison as work in progress: loading its tokenizer, then splitting the text."""

import asyncio

from tokviz.errors import TokenizerError, brief
from tokviz.features.compare.comparison import Row
from tokviz.runtime.failures import message_for
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.runtime.uploads import UPLOAD_PREFIX
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.split import Options, Split
from tokviz.ui.messages.base import Typed
from tokviz.ui.workshop import Workshop


class ComparisonRow:
    def __init__(self, workshop: Workshop, name: str) -> None:
        self.name = name
        self.held: LoadedTokenizer | None = None
        self._workshop = workshop
        self._task: asyncio.Task[Row] | None = None
        self._input: tuple[str, Options] | None = None
        self._earlier: Split | None = None
        self._cannot_load = False

    def start(self, source: Typed) -> asyncio.Task[Row]:
        """Typing does not set off a failed download again: that takes a new lane."""
        self.held = self.held or self._workshop.shelf.ready(self.name)
        wanted = (source.text, source.options)
        if self._task is None or (wanted != self._input and not self._cannot_load):
            self.stop()
            self._input, self._task = wanted, asyncio.create_task(self._run(source))
        return self._task

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    @property
    def row(self) -> Row:
        return self._task.result() if self._task and self._task.done() else Row(*self._names())

    def _names(self) -> tuple[str, str]:
        if self.held:
            return self.held.engine.name, self.held.title
        if entry := catalogue.find(self.name):
            return entry.name, entry.title
        name = "Upload" if self.name.startswith(UPLOAD_PREFIX) else brief(self.name)
        return name, name

    async def _run(self, source: Typed) -> Row:
        try:
            self.held = self.held or await self._workshop.shelf.get(self.name)
            result = await self._workshop.measure(self.held, source, self._earlier)
        except Exception as error:
            self._cannot_load = isinstance(error, TokenizerError) and self.held is None
            return Row(*self._names(), error=message_for(error))
        self._earlier = result.split
        return Row(*self._names(), result)
