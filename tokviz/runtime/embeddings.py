"""A model's embeddings for a page: kept from before, or downloaded once their size is agreed to."""

import asyncio
from functools import partial

from tokviz._wording import megabytes
from tokviz._worker import Status
from tokviz.errors import InputError
from tokviz.files import guests
from tokviz.files.checkpoints import Embeddings, Plan
from tokviz.models.weights import Source
from tokviz.runtime.offers import OfferError
from tokviz.runtime.tokenizer_store import check_open_to_visitor
from tokviz.ui.stoppable import stoppable
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop


async def obtain_embeddings(
    workshop: Workshop, source: Source, waiting: Waiting, *, go: bool, paused: bool = False
) -> Embeddings:
    check_open_to_visitor(source.key)
    if paused:
        raise OfferError("Stopped", "No part of a download is kept.", "Start again")
    if kept := await asyncio.to_thread(source.hub.kept):
        return kept
    if not guests.may_download(source.repo, "embeddings"):
        raise InputError(guests.refusal(source.repo, "embeddings"))
    looking = workshop.subjects.plan(source)
    plan = await waiting.watch(looking, lambda: (f"Looking at {source.title}…", None))
    if not go:
        tensor = plan.tensor
        raise OfferError(
            f"The embeddings of {source.title} are {megabytes(tensor.size)}",
            f"Only they are read, of a file of {megabytes(plan.file_size)}: "
            f"{tensor.rows:,} rows of {tensor.width:,} numbers. They are kept for next time.",
            f"Download {megabytes(tensor.size)}",
        )
    await waiting.tokenizer(source.key, source.title)
    workshop.subjects.forget_plan(source)
    return await _download(source, plan, waiting)


async def _download(source: Source, plan: Plan, waiting: Waiting) -> Embeddings:
    received = 0

    def progress(done: int, total: int | None) -> None:
        nonlocal received
        received = done

    def status() -> Status:
        size = plan.tensor.size
        return f"Downloading {megabytes(received)} of {megabytes(size)}…", received / size

    return await waiting.watch(stoppable(partial(source.hub.download, plan), progress), status)
