"""The corpora and the vocabularies that the server holds for the Vocabulary page."""

import asyncio
import secrets
from collections.abc import Sequence

from cachetools import TTLCache

from tokviz._limits import MAX_DOMAIN_BYTES, MB
from tokviz.errors import InputError
from tokviz.features.vocabulary.domain import Domain, clinical_sample, from_files
from tokviz.features.vocabulary.index import Index, build_index
from tokviz.files.bundles import File
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.uploads import KEPT_SECONDS, UPLOAD_PREFIX
from tokviz.tokenizers.engine import Engine

KEPT_DOMAIN_BYTES = 4 * MAX_DOMAIN_BYTES
_KEPT_INDEXES = 4
# For each passage and term, Python's own share.
_OBJECT_BYTES = 80


def _weight(domain: Domain) -> int:
    objects = len(domain.training) + len(domain.terms)
    return min(KEPT_DOMAIN_BYTES, MB + domain.training_bytes + _OBJECT_BYTES * objects)


class Domains:
    """Only the event loop's thread may use it."""

    def __init__(self, jobs: JobRunner) -> None:
        self._jobs = jobs
        self._uploads: TTLCache[str, Domain] = TTLCache(
            KEPT_DOMAIN_BYTES, KEPT_SECONDS, getsizeof=_weight
        )
        self._indexes: TTLCache[Engine, asyncio.Task[Index]] = TTLCache(_KEPT_INDEXES, KEPT_SECONDS)

    async def get(self, key: str) -> Domain:
        if not key:
            return await asyncio.to_thread(clinical_sample)
        if key not in self._uploads:
            raise InputError(
                "The uploaded text has expired: uploads last 12 hours at most, and end when the "
                "server stops or needs the room. Upload it again, or use the sample."
            )
        return self._uploads[key]

    async def add_upload(self, files: Sequence[File], encoding: str | None) -> dict[str, object]:
        domain, guessed = await self._jobs.run(from_files, files, encoding)
        key = UPLOAD_PREFIX + secrets.token_urlsafe(18)
        self._uploads[key] = domain
        return {"key": key, "title": domain.title, "guessed": guessed}

    async def index(self, engine: Engine) -> Index:
        """Built once, however many keystrokes come and go while it is."""
        if engine not in self._indexes:
            task = self._indexes[engine] = asyncio.create_task(
                asyncio.to_thread(build_index, engine)
            )
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(self._indexes[engine])
