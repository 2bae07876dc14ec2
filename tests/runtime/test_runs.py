import asyncio

import pytest

from tokviz import InputError
from tokviz.ui.waiting import Waiting
from tokviz.ui.workshop import Workshop


class Work:
    """It lasts until it is given its outcome."""

    def __init__(self, workshop, *key, **options):
        self.workshop, self.key, self.options = workshop, key, options
        self.outcome, self.starts = asyncio.Future(), 0

    async def __call__(self, waiting):
        self.starts += 1
        return await self.outcome

    async def wait(self, tab):
        waiting = Waiting(self.workshop, tab=tab)
        task = asyncio.create_task(waiting.run(self.key, "Working", self, **self.options))
        await turns()
        return task

    async def start_and_leave(self, tab):
        (await self.wait(tab)).cancel()
        await turns()

    async def cancel(self, tab):
        self.workshop.runs.leave(tab, self.workshop.runs.of(tab)[self.key].id)
        await turns()


async def turns():
    for _ in range(10):
        await asyncio.sleep(0)


def in_a_loop(test):
    return lambda: asyncio.run(test(Workshop()))


@in_a_loop
async def test_a_tab_that_comes_back_joins_its_run(workshop):
    work = Work(workshop, "train")
    await work.start_and_leave("a")
    again = await work.wait("a")
    work.outcome.set_result(7)
    assert (await again, work.starts, workshop.runs.of("a")) == (7, 1, {})


@in_a_loop
async def test_cancel_ends_one_run_of_one_tab(workshop):
    first, second = (Work(workshop, "long", n, replaces_its_kind=False) for n in range(2))
    for work, tab in [(first, "a"), (first, "b"), (second, "a")]:
        await work.start_and_leave(tab)
    await first.cancel("a")
    assert [work.outcome.cancelled() for work in (first, second)] == [False, False]
    await first.cancel("b")
    assert [work.outcome.cancelled() for work in (first, second)] == [True, False]


@in_a_loop
async def test_new_work_replaces_only_its_own_kind(workshop):
    works = [Work(workshop, "train", 1), Work(workshop, "mix", 1), Work(workshop, "train", 2)]
    for work in works:
        await work.start_and_leave("a")
    assert [work.outcome.cancelled() for work in works] == [True, False, False]


@in_a_loop
async def test_a_failure_while_away_is_told_once(workshop):
    work = Work(workshop, "train")
    await work.start_and_leave("a")
    work.outcome.set_exception(InputError("Out of time."))
    await turns()
    assert workshop.runs.has("a", work.key)
    with pytest.raises(InputError, match="Out of time"):
        await (await work.wait("a"))
    assert (workshop.runs.has("a", work.key), work.starts) == (False, 1)


@in_a_loop
async def test_work_for_a_download_ends_with_it(workshop):
    work = Work(workshop, "train")
    await work.start_and_leave("")
    assert work.outcome.cancelled()
