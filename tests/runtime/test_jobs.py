import asyncio
import gc
import operator
import os
import pickle
import subprocess
import sys
import threading
import time
import tracemalloc
from functools import partial

import numpy as np
import psutil
import pytest

from tests.support import eventually
from tokviz import InputError, TokvizError, _worker
from tokviz._worker import Sandbox, tell
from tokviz.files import guests
from tokviz.runtime import jobs
from tokviz.runtime.jobs import MEMORY_LIMIT_BYTES, JobRunner
from tokviz.tokenizers.ids import parse_ids


def in_loop(scenario):
    async def run():
        runner = JobRunner()
        try:
            await asyncio.wait_for(scenario(runner), 60)
        finally:
            runner.close()

    asyncio.run(run())


def with_runner(scenario):
    async def with_a_worker(runner):
        await scenario(runner, await runner.run(os.getpid))

    in_loop(with_a_worker)


async def started(work):
    task = asyncio.create_task(work)
    await asyncio.sleep(0)
    return task


async def until(holds):
    while not holds():
        await asyncio.sleep(0.01)


def compute(seconds, *marks):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
    return os.getpid()


class Failing:
    def __reduce__(self):
        return parse_ids, ("x",)


@pytest.fixture
def fixed_places(monkeypatch):
    """No job gives up its place, however long a test holds it."""
    monkeypatch.setattr(jobs, "_QUICK_SECONDS", 60)


def test_a_worker_is_reused_and_its_errors_come_back():
    async def scenario(runner, pid):
        with pytest.raises(InputError, match="“x”"):
            await runner.run(parse_ids, "x")
        with pytest.raises(InputError, match="“x”"):
            await runner.run(print, Failing())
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


def test_cancelling_kills_that_job_and_no_other():
    async def scenario(runner, pid):
        heard = []
        program = "from tokviz._worker import tell; tell('Begun'); sum(range(10**12))"
        job = await started(runner.run(exec, program, on_status=heard.append))
        await until(lambda: heard)
        other = await started(runner.run(time.sleep, 0.3))
        job.cancel()
        await until(lambda: not psutil.pid_exists(pid))
        assert await other is None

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


def test_the_memory_limit_where_the_system_sets_none():
    sandbox = Sandbox(os.getpid, 200 * 2**20)
    # Linux does not count shared memory towards its own limit.
    program = (
        "import mmap, time; held = mmap.mmap(-1, 300 * 2**20)\n"
        "for _ in range(300): held.write(b'a' * 2**20)\n"
        "time.sleep(60)"
    )
    assert sandbox.run(len, "ab", seconds=30) == 2
    with pytest.raises(TokvizError, match="ran out of memory"):
        sandbox.run(exec, program, seconds=30)


def test_a_worker_that_died_while_idle_is_replaced():
    async def scenario(runner, pid):
        psutil.Process(pid).kill()
        assert await runner.run(os.getpid) != pid

    with_runner(scenario)


def test_a_worker_gives_its_memory_back_after_a_large_job(monkeypatch):
    monkeypatch.setattr(_worker, "_KEPT_BYTES", 100 * 2**20)

    async def scenario(runner, pid):
        assert await runner.run(os.getpid) == pid
        await runner.run(exec, "import sys; sys.held = b'a' * (100 * 2**20)")
        await until(lambda: not psutil.pid_exists(pid))
        assert await runner.run(os.getpid) != pid

    with_runner(scenario)


def test_a_large_argument_reaches_a_worker_without_a_copy_in_the_server():
    """A copy would keep the GIL, and so hold up every visitor's keys."""
    content = b"a" * 50_000_000

    async def scenario(runner, pid):
        tracemalloc.start()
        try:
            assert await runner.run(len, content) == len(content)
            assert tracemalloc.get_traced_memory()[1] < len(content) / 10
        finally:
            tracemalloc.stop()

    with_runner(scenario)


def test_a_large_array_reaches_a_worker_under_the_pickle_default_of_python_3_14(monkeypatch):
    monkeypatch.setattr(pickle, "dump", partial(pickle.dump, protocol=5))

    async def scenario(runner, pid):
        assert await runner.run(len, np.zeros(100_000)) == 100_000

    with_runner(scenario)


def test_an_idle_worker_is_ended(monkeypatch):
    monkeypatch.setattr(jobs, "_IDLE_SECONDS", 0.01)

    async def scenario(runner, pid):
        await until(lambda: not psutil.pid_exists(pid))
        assert await runner.run(os.getpid) != pid

    with_runner(scenario)


def test_a_worker_ignores_the_current_folder_and_ends_with_its_server(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    server = (
        "import os; from tokviz._worker import Sandbox\n"
        "print(Sandbox(None, 2**30).run(os.getpid, seconds=30), flush=True); os._exit(0)"
    )
    pid = int(subprocess.check_output([sys.executable, "-P", "-c", server], cwd=tmp_path))

    def has_ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(has_ended)


def test_a_guest_never_shares_the_hosts_job():
    is_guest = partial(eval, "__import__('tokviz.files.guests').files.guests.serving.get()")

    async def scenario(runner):
        for_host = await started(runner.run(is_guest))
        guests.serving.set(True)
        assert await asyncio.gather(for_host, runner.run(is_guest)) == [False, True]
        assert await runner.in_thread(is_guest) is True

    in_loop(scenario)


def test_a_status_comes_back_from_a_worker():
    async def scenario(runner):
        heard = []
        await runner.run(tell, "Merging", 0.5, on_status=heard.append)
        assert heard == [("Merging", 0.5)]

    in_loop(scenario)


def test_long_work_leaves_the_other_workers_free():
    async def scenario(runner):
        heard = []
        for n in range(3):
            await started(runner.run(time.sleep, 60 + n, is_long=True, on_status=heard.append))
        assert await runner.run(len, "ab") == 2
        assert heard == [
            ("Waiting for a worker: 1 job is ahead", None),
            ("Waiting for a worker: 2 jobs are ahead", None),
        ]

    in_loop(scenario)


def test_equal_requests_are_computed_once_though_the_first_asker_leaves(fixed_places):
    async def scenario(runner):
        gate, calls = threading.Event(), []

        def work(text):
            gate.wait(30)
            calls.append(text)
            return text.upper()

        first, *others = [await started(runner.in_thread(work, text)) for text in "aabab"]
        first.cancel()
        await asyncio.wait([first])
        gate.set()
        assert await asyncio.gather(*others) == list("ABAB")
        assert calls == ["a", "b"]

    in_loop(scenario)


def test_queued_work_shows_its_place_and_never_runs_once_cancelled(fixed_places):
    async def scenario(runner):
        gate, ran, heard = threading.Event(), [], []
        await started(runner.in_thread(gate.wait, 30))
        unwanted = await started(runner.in_thread(ran.append, 1))
        wanted = await started(runner.in_thread(ran.append, 2, on_status=heard.append))
        unwanted.cancel()
        await asyncio.wait([unwanted])
        gate.set()
        await wanted
        assert ran == [2]
        assert heard == [
            ("Waiting for the server: 2 jobs are ahead", None),
            ("Waiting for the server: 1 job is ahead", None),
            None,
        ]

    in_loop(scenario)


def test_slow_jobs_stay_in_the_server_alone_and_leave_it_in_a_crowd():
    async def scenario(runner):
        def ask(seconds, choice, mark):
            return runner.run(compute, seconds, choice, mark, size=3_900)

        assert [await ask(0.07, "unigram", n) for n in range(3)] == [os.getpid()] * 3
        crowd = [await started(ask(0.07, "unigram", n)) for n in range(30)]
        assert await ask(0, "bpe", 0) == os.getpid()
        assert not crowd[-1].done()
        first, _ = await asyncio.wait(crowd[1:3], return_when=asyncio.FIRST_COMPLETED)
        assert first.pop().result() != os.getpid()

    in_loop(scenario)


def test_many_quick_jobs_of_one_kind_leave_the_server():
    async def scenario(runner):
        pids = await asyncio.gather(*(runner.run(compute, 0.01, n, size=6_000) for n in range(100)))
        assert set(pids) - {os.getpid()}

    in_loop(scenario)


def test_a_job_that_only_waits_holds_nobody_up():
    async def scenario(runner):
        gate = threading.Event()
        blocked = [await started(runner.in_thread(gate.wait, 100 + n)) for n in range(4)]
        try:
            assert await runner.in_thread(len, "ab") == 2
        finally:
            gate.set()
        assert all(await asyncio.gather(*blocked))

    in_loop(scenario)


def test_the_error_of_an_abandoned_job_is_not_logged(caplog):
    async def scenario(runner):
        job = await started(runner.in_thread(parse_ids, "private"))
        job.cancel()
        await until(lambda: not runner._jobs)

    in_loop(scenario)
    gc.collect()
    assert "private" not in caplog.text
