"""The texts that the server holds for the Languages page, and the work on them that takes time."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from cachetools import TTLCache

from tokviz._limits import MAX_TRANSLATION_BYTES
from tokviz._wording import plural
from tokviz.errors import InputError
from tokviz.features.languages.measuring import Measurement
from tokviz.features.languages.study import Study
from tokviz.files import flores
from tokviz.files.bundles import File, short_name
from tokviz.files.translations.own_text import from_files
from tokviz.files.translations.parallel import Parallel, read_flores
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.stoppable import stoppable
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.runtime.uploads import KEPT_SECONDS, UPLOAD_PREFIX

KEPT_UPLOAD_BYTES = 3 * MAX_TRANSLATION_BYTES
# What any upload is taken to weigh, so that many small ones are bounded too.
_LEAST_BYTES = 5_000_000
_CORPUS_SECONDS = 15 * 60


def _weight(study: Study) -> int:
    return min(KEPT_UPLOAD_BYTES, _LEAST_BYTES + (study.own.size if study.own else 0))


class Studies:
    """Only the event loop's thread may use it."""

    def __init__(self, jobs: JobRunner) -> None:
        self._jobs = jobs
        self._flores: Study | None = None
        self._uploads: TTLCache[str, Study] = TTLCache(
            KEPT_UPLOAD_BYTES, KEPT_SECONDS, getsizeof=_weight
        )
        self._corpus: Parallel | None = None
        self._corpus_expiry: asyncio.TimerHandle | None = None
        self._fetching = asyncio.Lock()
        self._unfinished: WeakKeyDictionary[Study, TTLCache[str, Measurement]] = WeakKeyDictionary()

    def get(self, key: str) -> Study:
        if key == "flores":
            self._flores = self._flores or Study()
            return self._flores
        if key not in self._uploads:
            raise InputError(
                "The uploaded translations have expired: uploads last 12 hours at most, and end "
                "when the server stops. Upload them again."
            )
        return self._uploads[key]

    async def add_upload(self, files: Sequence[File], encoding: str | None) -> dict[str, object]:
        # In a worker: a workbook can take any amount of time or memory to open.
        text, guessed = await self._jobs.run(from_files, files, encoding)
        key = UPLOAD_PREFIX + secrets.token_urlsafe(18)
        title = short_name(files[0]) if len(files) == 1 else f"your {plural(len(files), 'file')}"
        self._uploads[key] = Study(text, title)
        return {"key": key, "title": title, "guessed": guessed}

    def has_corpus(self) -> bool:
        return self._corpus is not None or flores.find() is not None

    async def corpus(self, progress: Callable[[int, int | None], None]) -> Parallel:
        """FLORES-200's sentences, downloaded if need be. Cancelling stops the download."""
        async with self._fetching:
            self._corpus = self._corpus or await stoppable(
                lambda report: read_flores(flores.fetch(report), whole=True), progress
            )
        # It takes 80 MB, and few people look at it for long.
        if self._corpus_expiry:
            self._corpus_expiry.cancel()
        self._corpus_expiry = asyncio.get_running_loop().call_later(
            _CORPUS_SECONDS, self._drop_corpus
        )
        return self._corpus

    def _drop_corpus(self) -> None:
        self._corpus = None

    def measurement(self, study: Study, text: Parallel, tokenizer: str) -> Measurement:
        """The same one again after a cancelled run, so that the work goes on where it stopped."""
        unfinished = self._unfinished.setdefault(study, TTLCache(2, _CORPUS_SECONDS))
        return unfinished.setdefault(tokenizer, Measurement(text))

    async def measure(self, study: Study, measurement: Measurement, held: LoadedTokenizer) -> None:
        key = held.recipe.key
        trusted = held.engine if held.entry else None
        study.add(key, held.title, await measurement.run(self._jobs, held.recipe, trusted))
        self._unfinished[study].pop(key, None)
