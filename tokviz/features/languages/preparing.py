"""Getting what a view needs, in the open: tokenizers, the corpus, and measurements."""

import asyncio
import json
from collections.abc import Sequence
from functools import lru_cache

from tokviz._limits import MAX_TYPED_BYTES, check_size
from tokviz._worker import Status
from tokviz.errors import InputError
from tokviz.features.languages.options import LanguagesSource
from tokviz.features.languages.study import Study
from tokviz.files.translations.own_text import from_typed
from tokviz.files.translations.parallel import Parallel
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop

SENTENCES = ("flores",)
"""The key of the run that fetches FLORES-200."""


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


async def flores_sentences(workshop: Workshop, waiting: Waiting) -> Parallel:
    """Downloaded if need be."""
    status: Status = ("Reading FLORES-200…", None)

    def progress(done: int, total: int | None) -> None:
        nonlocal status
        verb = "Reading" if done == total else "Downloading"
        status = (f"{verb} FLORES-200…", done / total if total and done < total else None)

    return await waiting.run(
        SENTENCES,
        "Fetching FLORES-200",
        lambda inner: inner.watch(workshop.studies.corpus(progress), lambda: status),
    )


class Preparer(Waiting):
    async def sentences(self, study: Study) -> Parallel:
        return study.own or await flores_sentences(self._workshop, self)

    async def measure(self, study: Study, names: Sequence[str]) -> None:
        for number, name in enumerate(names, start=1):
            await self._measure(study, name, f" ({number} of {len(names)})" * (len(names) > 1))

    async def _measure(self, study: Study, name: str, place: str) -> None:
        studies = self._workshop.studies
        held = await self.tokenizer(name, study.title_of(name))
        measurement = studies.measurement(study, await self.sentences(study), name)
        label = f"Measuring {study.title} under {held.title}{place}…"
        await self.watch(
            studies.measure(study, measurement, held), lambda: (label, measurement.share_done)
        )
