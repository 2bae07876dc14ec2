"""The models that the server holds for the Glitch page."""

from dataclasses import replace
from functools import partial

from cachetools import TTLCache

from tokviz._threads import in_waiting_thread
from tokviz.features.glitch.subject import Subject, shipped, surveyed
from tokviz.features.glitch.survey import survey_with
from tokviz.files.checkpoints import Embeddings, Plan
from tokviz.files.tying import declared_tying
from tokviz.models.weights import BUILT_IN, Source
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.tokenizer_store import LoadedTokenizer, check_open_to_visitor
from tokviz.runtime.uploads import KEPT_SECONDS

_KEPT_MODELS = 8
_PLAN_SECONDS = 600


class Subjects:
    """Only the event loop's thread may use it."""

    def __init__(self, jobs: JobRunner) -> None:
        self._jobs = jobs
        self._ready: TTLCache[str, Subject] = TTLCache(_KEPT_MODELS, KEPT_SECONDS)
        self._plans: TTLCache[str, Plan] = TTLCache(_KEPT_MODELS, _PLAN_SECONDS)

    def ready(self, source: Source, held: LoadedTokenizer | None) -> Subject | None:
        """A built-in model is ready even without its vocabulary."""
        check_open_to_visitor(source.key)
        if source.key in BUILT_IN and source.key not in self._ready:
            if held is None:
                return shipped(source.key)
            self._ready[source.key] = replace(shipped(source.key), engine=held.engine)
        return self._ready.get(source.key)

    async def plan(self, source: Source) -> Plan:
        # In a worker, so that transformers never takes the server's memory.
        look = partial(source.hub.plan, read_tying=self._jobs.for_thread(declared_tying))
        plan = self._plans.get(source.key) or await in_waiting_thread(look)
        self._plans[source.key] = plan
        return plan

    def forget_plan(self, source: Source) -> None:
        self._plans.pop(source.key, None)

    async def survey(
        self, source: Source, held: LoadedTokenizer, embeddings: Embeddings
    ) -> Subject:
        found = await self._jobs.run(survey_with, held.recipe, embeddings)
        subject = self._ready[source.key] = surveyed(source.title, held.engine, embeddings, found)
        return subject
