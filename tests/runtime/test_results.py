import asyncio

from tokviz.runtime.results import Results


def test_a_class_shares_one_run_even_if_the_first_to_ask_leaves():
    results, runs = Results(), []

    async def work():
        runs.append(len(runs))
        await asyncio.sleep(0.01)
        return "done"

    async def ask_together():
        first, *others = [asyncio.create_task(results.once("key", work)) for _ in range(20)]
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.gather(*others)

    assert (asyncio.run(ask_together()), runs) == (["done"] * 19, [0, 1])
