"""From a name to a loaded tokenizer, which every page and route then shares."""

import asyncio
import hmac
import json
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from cachetools import TTLCache

from tokviz._threads import in_waiting_thread
from tokviz.errors import TokenizerError, TokvizError, brief
from tokviz.files import guests
from tokviz.files.remote import HUB_REPO
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.uploads import (
    EXPIRY_RULE,
    KEPT_SECONDS,
    UPLOAD_PREFIX,
    Upload,
    UploadStore,
    Visitor,
)
from tokviz.tokenizers import catalogue, conversion
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.recipe import Recipe, engine_for, measure
from tokviz.tokenizers.split import Options
from tokviz.tokenizers.tokenizer_files import from_bytes

KEPT_OUTSIDERS = 12
_T = TypeVar("_T")
_UPLOAD_KIND = "tokenizer"
# A loaded tokenizer takes about this many times its file's size.
_MEMORY_PER_BYTE = 10
_TRIAL_SECONDS = 30


@dataclass(frozen=True)
class LoadedTokenizer:
    engine: Engine
    recipe: Recipe
    entry: catalogue.Entry | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process builds its own engine, so a job can be given a whole tokenizer."""
        return _in_worker, (self.recipe, self.entry)

    @property
    def title(self) -> str:
        return self.entry.title if self.entry else self.engine.name

    def describe(self) -> dict[str, object]:
        return {
            "key": self.recipe.key,
            "title": self.title,
            "algorithm": self.engine.algorithm,
            "vocabSize": self.engine.vocab_size,
            "isUpload": self.recipe.key.startswith(UPLOAD_PREFIX),
        }


def _in_worker(recipe: Recipe, entry: catalogue.Entry | None) -> LoadedTokenizer:
    return LoadedTokenizer(engine_for(recipe), recipe, entry)


def with_engine(tokenizer: LoadedTokenizer, work: Callable[..., _T], *arguments: object) -> _T:
    """Make a job of a function that takes an engine, which cannot be sent to a worker itself."""
    return work(tokenizer.engine, *arguments)


class TokenizerStore:
    """The catalogue's tokenizers stay once loaded. The Hub's are bounded in number and age.

    Only the event loop's thread may use it.
    """

    def __init__(self, jobs: JobRunner, uploads: UploadStore) -> None:
        self._jobs = jobs
        self._catalogue: dict[str, LoadedTokenizer] = {}
        self._hub: TTLCache[str, LoadedTokenizer] = TTLCache(KEPT_OUTSIDERS, KEPT_SECONDS)
        self._uploads = uploads
        self._loading: dict[str, asyncio.Task[LoadedTokenizer]] = {}
        self._progress: dict[str, tuple[int, int | None]] = {}

    def ready(self, name: str) -> LoadedTokenizer | None:
        if name.startswith(UPLOAD_PREFIX):
            upload = self._uploads.find(_UPLOAD_KIND, name)
            return upload.content if upload else None
        key = store_key(name)
        if key in self._hub and not guests.may_use(key):
            return None
        return self._catalogue.get(key) or self._hub.get(key)

    def progress(self, name: str) -> tuple[int, int | None] | None:
        """Bytes received and expected, while a download runs."""
        return self._progress.get(store_key(name))

    async def get(self, name: str) -> LoadedTokenizer:
        if loaded := self.ready(name):
            return loaded
        if name.startswith(UPLOAD_PREFIX):
            raise TokenizerError(
                f"The uploaded tokenizer has expired: {EXPIRY_RULE}. "
                "Upload it again, or choose another."
            )
        key = store_key(name)
        check_open_to_visitor(key)
        if key not in self._loading:
            task = self._loading[key] = asyncio.create_task(self._load(key))
            # Everyone who waited may have left, and an unread error would be logged.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(self._loading[key])

    async def add_upload(
        self, name: str, content: bytes, secret: str, visitor: Visitor
    ) -> LoadedTokenizer:
        """Its owner's secret gets the same key again, so choices and links outlast a restart."""
        salt = json.dumps([secret or secrets.token_hex(), name]).encode()
        digest = await in_waiting_thread(hmac.digest, salt, content, "sha256")
        key = UPLOAD_PREFIX + urlsafe_b64encode(digest[:18]).decode()
        recipe = Recipe(key, partial(from_bytes, name, content))
        # It is tried first in a worker, where a crash or a hang harms nobody.
        try:
            await self._jobs.run(measure, recipe, "", Options(), seconds=_TRIAL_SECONDS)
        except TokenizerError:
            raise
        except TokvizError as error:
            raise TokenizerError(f"{brief(name)} cannot be used. {error}") from error
        loaded = LoadedTokenizer(await self._jobs.in_thread(recipe.build), recipe)
        upload = Upload(name, loaded, _MEMORY_PER_BYTE * len(content))
        self._uploads.add(_UPLOAD_KIND, upload, visitor, key)
        return loaded

    async def _load(self, key: str) -> LoadedTokenizer:
        def report(name: str, done: int, total: int | None) -> None:
            self._progress[key] = (done, total)

        # Converting runs in a worker, so that transformers never takes the server's memory.
        convert = self._jobs.for_thread(conversion.convert)
        try:
            engine = await in_waiting_thread(load_named, key, report, convert)
            await self._jobs.in_thread(_prepare_workings, engine)
        finally:
            del self._loading[key]
            self._progress.pop(key, None)
        loaded = LoadedTokenizer(engine, Recipe(key, partial(load_named, key)), catalogue.find(key))
        (self._catalogue if loaded.entry else self._hub)[key] = loaded
        return loaded


def _prepare_workings(engine: Engine) -> None:
    """Do this early, so that the first replay opens at once. A failure must not cost the counts."""
    with suppress(TokvizError):
        _ = engine.workings


def store_key(name: str) -> str:
    entry = catalogue.find(name)
    return entry.name if entry else name


def title_before_loading(name: str) -> str:
    """An upload's handle is a secret, and means nothing to a reader."""
    return "Upload" if name.startswith(UPLOAD_PREFIX) else catalogue.title_of(name)


def check_open_to_visitor(name: str) -> None:
    """Call this before a Hub name is looked up in anything that the server holds in memory."""
    if HUB_REPO.fullmatch(name) and not guests.may_use(name):
        raise TokenizerError(f"Cannot load {name}. {guests.refusal(name, 'tokenizer')}")
