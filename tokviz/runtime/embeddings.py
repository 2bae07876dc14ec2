"""A model's embeddings for a page: kept from before, or downloaded once their size is agreed to."""

from functools import partial

from cachetools import TTLCache

from tokviz._threads import in_waiting_thread
from tokviz._wording import megabytes
from tokviz._worker import Status
from tokviz.errors import InputError
from tokviz.files import guests
from tokviz.files.checkpoints import Embeddings, Plan
from tokviz.files.tying import declared_tying
from tokviz.models.weights import Source
from tokviz.runtime.failures import OfferError
from tokviz.runtime.session import Session
from tokviz.runtime.stoppable import stoppable
from tokviz.runtime.tokenizer_store import check_open_to_visitor

_KEPT_PLANS = 8
_PLAN_SECONDS = 600


class _Plans(TTLCache[str, Plan]):
    """The downloads that have been offered, so that agreeing does not ask the Hub again."""

    def __init__(self) -> None:
        super().__init__(_KEPT_PLANS, _PLAN_SECONDS)


async def embeddings_of(session: Session, source: Source, *, go: bool) -> Embeddings:
    """Without `go`, a download is only offered. Cancelling the call stops the download."""
    check_open_to_visitor(source.key)
    if kept := await in_waiting_thread(source.hub.kept):
        return kept
    if not guests.may_download(source.repo, "embeddings"):
        raise InputError(guests.refusal(source.repo, "embeddings"))
    plans = session.shared(_Plans)
    plan = plans[source.key] = plans.get(source.key) or await _plan(session, source)
    tensor = plan.tensor
    if not go:
        raise OfferError(
            f"The embeddings of {source.title} are {megabytes(tensor.size)}",
            f"Only they are read, of a file of {megabytes(plan.file_size)}: "
            f"{tensor.rows:,} rows of {tensor.width:,} numbers. They are kept for next time.",
            f"Download {megabytes(tensor.size)}",
        )
    await session.tokenizer(source.key)  # The embeddings are of no use without it.
    plans.pop(source.key, None)

    def describe(done: int, total: int | None) -> Status:
        return f"Downloading {megabytes(done)} of {megabytes(tensor.size)}…", done / tensor.size

    return await stoppable(session, partial(source.hub.download, plan), describe)


async def _plan(session: Session, source: Source) -> Plan:
    # The tying is read in a worker, so that transformers never takes the server's memory.
    read_tying = session.jobs.for_thread(declared_tying)
    with session.progress(f"Looking at {source.title}…"):
        return await in_waiting_thread(partial(source.hub.plan, read_tying=read_tying))
