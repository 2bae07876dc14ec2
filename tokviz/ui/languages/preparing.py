"""Getting what a view needs, in the open: tokenizers, the corpus, and measurements."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from tokviz._limits import MAX_TYPED_BYTES, check_size
from tokviz.analysis.languages.own_text import from_typed
from tokviz.analysis.languages.parallel import Parallel
from tokviz.analysis.languages.study import Study
from tokviz.errors import InputError
from tokviz.ui.messages import LanguagesSource
from tokviz.ui.shelf import Held
from tokviz.ui.workshop import Workshop

_T = TypeVar("_T")
_PROGRESS_SECONDS = 0.15

Status = tuple[str, float | None]
"""What is being done, and how much of it is."""


async def study_for(choices: LanguagesSource, workshop: Workshop) -> Study:
    if choices.corpus != "typed":
        return workshop.studies.get(choices.corpus)
    check_size(len(choices.text.encode(errors="replace")), MAX_TYPED_BYTES, "The typed text")
    return await asyncio.to_thread(_typed_study, choices.text)


@lru_cache(maxsize=8)
def _typed_study(text: str) -> Study:
    """`text` is a JSON list with a label and a text for each box."""
    try:
        boxes = [(str(label), str(typed)) for label, typed in json.loads(text)]
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The typed translations cannot be read. Reload the page.") from error
    return Study(from_typed(boxes), "your text")


class Preparer:
    def __init__(
        self, workshop: Workshop, report: Callable[[dict[str, Any]], Awaitable[None]] | None = None
    ) -> None:
        self._workshop = workshop
        self._report = report

    async def tokenizer(self, name: str, title: str) -> Held:
        shelf = self._workshop.shelf

        def status() -> Status:
            done, total = shelf.progress(name) or (0, None)
            if total and done < total:
                return f"Downloading {title}…", done / total
            return f"Loading {title}…", None

        return shelf.ready(name) or await self._watch(shelf.get(name), status)

    async def sentences(self, study: Study) -> Parallel:
        status: Status = ("Reading FLORES-200…", None)

        def progress(done: int, total: int | None) -> None:
            nonlocal status
            verb = "Reading" if done == total else "Downloading"
            status = (f"{verb} FLORES-200…", done / total if total and done < total else None)

        return study.own or await self._watch(
            self._workshop.studies.corpus(progress), lambda: status
        )

    async def measure(self, study: Study, names: Sequence[str]) -> None:
        for number, name in enumerate(names, start=1):
            await self._measure(study, name, f" ({number} of {len(names)})" * (len(names) > 1))

    async def _measure(self, study: Study, name: str, place: str) -> None:
        studies = self._workshop.studies
        held = await self.tokenizer(name, study.title_of(name))
        measurement = studies.measurement(study, await self.sentences(study), name)
        label = f"Measuring {study.title} under {held.title}{place}…"
        await self._watch(
            studies.measure(study, measurement, held), lambda: (label, measurement.share_done)
        )

    async def _watch(self, work: Awaitable[_T], status: Callable[[], Status]) -> _T:
        task = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
                if self._report:
                    label, share = status()
                    await self._report({"progress": {"label": label, "share": share}})
            return task.result()
        finally:
            task.cancel()
