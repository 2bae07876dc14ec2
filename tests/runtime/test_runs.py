import asyncio

import pytest

from tokviz import InputError
from tokviz.runtime.session import Orders, Services, Session


class Work:
    """It lasts until it is given its outcome."""

    def __init__(self, services, *key, **options):
        self.services, self.key, self.options = services, key, options
        self.outcome, self.starts = asyncio.Future(), 0

    async def __call__(self, session):
        self.starts += 1
        return await self.outcome

    async def wait(self, tab):
        session = Session(self.services, Orders(tab=tab))
        task = asyncio.create_task(session.in_background(self.key, "Working", self, **self.options))
        await turns()
        return task

    async def start_and_leave(self, tab):
        (await self.wait(tab)).cancel()
        await turns()

    async def cancel(self, tab):
        self.services.runs.leave(tab, self.services.runs.of(tab)[self.key].id)
        await turns()


async def turns():
    for _ in range(10):
        await asyncio.sleep(0)


def in_a_loop(test):
    return lambda: asyncio.run(test(Services()))


@in_a_loop
async def test_a_tab_that_comes_back_joins_its_run(services):
    work = Work(services, "train")
    await work.start_and_leave("a")
    again = await work.wait("a")
    work.outcome.set_result(7)
    assert (await again, work.starts, services.runs.of("a")) == (7, 1, {})


@in_a_loop
async def test_cancel_ends_one_run_of_one_tab(services):
    first, second = (Work(services, "long", n, replaces_its_kind=False) for n in range(2))
    for work, tab in [(first, "a"), (first, "b"), (second, "a")]:
        await work.start_and_leave(tab)
    await first.cancel("a")
    assert [work.outcome.cancelled() for work in (first, second)] == [False, False]
    await first.cancel("b")
    assert [work.outcome.cancelled() for work in (first, second)] == [True, False]


@in_a_loop
async def test_new_work_replaces_only_its_own_kind(services):
    works = [Work(services, "train", 1), Work(services, "mix", 1), Work(services, "train", 2)]
    for work in works:
        await work.start_and_leave("a")
    assert [work.outcome.cancelled() for work in works] == [True, False, False]


@in_a_loop
async def test_a_failure_while_away_is_told_once(services):
    work = Work(services, "train")
    await work.start_and_leave("a")
    work.outcome.set_exception(InputError("Out of time."))
    await turns()
    assert services.runs.has("a", work.key)
    with pytest.raises(InputError, match="Out of time"):
        await (await work.wait("a"))
    assert (services.runs.has("a", work.key), work.starts) == (False, 1)


@in_a_loop
async def test_work_for_a_download_ends_with_it(services):
    work = Work(services, "train")
    await work.start_and_leave("")
    assert work.outcome.cancelled()
