import asyncio
import operator
import os
import sys
import time

import psutil
import pytest

from tests.support import eventually
from tokviz import InputError, TokvizError, _worker
from tokviz._worker import Sandbox
from tokviz.runtime.jobs import MEMORY_LIMIT_BYTES, JobRunner
from tokviz.tokenizers.ids import parse_ids


def with_runner(scenario):
    async def run():
        runner = JobRunner()
        try:
            await scenario(runner, await runner.run(os.getpid))
        finally:
            runner.close()

    asyncio.run(run())


def test_a_worker_is_reused_and_its_errors_come_back():
    async def scenario(runner, pid):
        with pytest.raises(InputError, match="“x”"):
            await runner.run(parse_ids, "x")
        assert await runner.run(print, "noise") is None
        assert await runner.run(os.getpid) == pid != os.getpid()

    with_runner(scenario)


def test_a_thread_can_wait_for_a_job():
    async def scenario(runner, pid):
        in_worker = runner.for_thread(operator.call)
        assert await asyncio.to_thread(in_worker, os.getpid) == pid

    with_runner(scenario)


def test_overrunning_the_time_limit_kills_the_worker():
    async def scenario(runner, pid):
        with pytest.raises(TokvizError, match=r"took over 0\.2 s"):
            await runner.run(time.sleep, 60, seconds=0.2)
        assert eventually(lambda: not psutil.pid_exists(pid))

    with_runner(scenario)


def test_cancelling_really_stops_the_work():
    async def scenario(runner, pid):
        job = asyncio.create_task(runner.run(time.sleep, 60))
        await asyncio.sleep(0.1)
        job.cancel()
        await asyncio.wait([job])
        assert eventually(lambda: not psutil.pid_exists(pid))

    with_runner(scenario)


def test_a_crash_is_a_message_and_the_next_job_runs():
    async def scenario(runner, pid):
        with pytest.raises(TokvizError, match="crashed"):
            await runner.run(os._exit, 1)
        assert await runner.run(parse_ids, "1 2") == [1, 2]

    with_runner(scenario)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")
def test_the_memory_limit():
    async def scenario(runner, pid):
        with pytest.raises(TokvizError, match="ran out of memory"):
            await runner.run(bytearray, MEMORY_LIMIT_BYTES + 1)

    with_runner(scenario)


def test_the_memory_limit_where_the_system_sets_none(monkeypatch):
    monkeypatch.setattr(_worker, "_MEASURES_MEMORY", True)
    sandbox = Sandbox(os.getpid, 100 * 2**20)
    program = "import time; held = b'a' * (200 * 2**20); time.sleep(60)"
    assert sandbox.run(len, "ab", seconds=30) == 2
    with pytest.raises(TokvizError, match="ran out of memory"):
        sandbox.run(exec, program, seconds=30)
