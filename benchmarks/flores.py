"""Measuring all of FLORES-200, against each engine's own batch call on two cores."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from typing import Any

import psutil

from benchmarks.report import report
from tokviz._limits import MB
from tokviz.features.languages.study import Study
from tokviz.features.languages.tally import Measurement
from tokviz.files import flores
from tokviz.files.download import no_progress
from tokviz.runtime.jobs import JobRunner
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.recipe import Recipe
from tokviz.translations.parallel import read_flores, unpack

_BYTE_LEVEL = ("cl100k_base", "o200k_base", "roberta-base", "smollm2")


def _batch_seconds(name: str) -> float:
    """Only the calls are timed, a language at a time."""
    engine: Any = load_named(name)
    encode = (
        partial(engine._encoding.encode_ordinary_batch, num_threads=2)
        if hasattr(engine, "_encoding")
        else partial(engine._tokenizer.encode_batch, add_special_tokens=False)
    )
    seconds = 0.0
    for column in read_flores(flores.fetch(no_progress), whole=True).columns.values():
        sentences = unpack(column)
        began = time.perf_counter()
        encode(sentences)
        seconds += time.perf_counter() - began
    return seconds


def _memory() -> int:
    process, total = psutil.Process(), 0
    for each in (process, *process.children()):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total


async def _measure(name: str) -> tuple[float, int]:
    """From the archive on disk and no worker, to intervals for all the languages."""
    began, jobs, study, peak = time.perf_counter(), JobRunner(), Study(), 0
    measurement = Measurement(read_flores(flores.fetch(no_progress), whole=True))
    work = asyncio.create_task(measurement.run(jobs, Recipe(name, partial(load_named, name))))
    while not (await asyncio.wait([work], timeout=0.2))[0]:
        peak = max(peak, _memory())
    study.add("measured", name, work.result())
    study.premiums("measured", "eng_Latn", intervals=True)
    seconds, peak = time.perf_counter() - began, max(peak, _memory())
    jobs.close()
    return seconds, peak


def _measured(name: str) -> tuple[float, int]:
    return asyncio.run(_measure(name))


def alone(function: Callable[[str], Any], name: str) -> Any:
    """In a new process, whose memory holds nothing of the other benchmarks."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, name).result()


def run() -> None:
    print("Measuring all of FLORES-200")
    for name in _BYTE_LEVEL:
        batch, (seconds, peak) = alone(_batch_seconds, name), alone(_measured, name)
        figure = (
            f"{seconds:.1f} s against {batch:.1f} s: {seconds / batch:.2f}×; {peak / MB:.0f} MB"
        )
        report(name, figure, "1.3×, 1 GB", met=seconds <= 1.3 * batch and peak < 1_000 * MB)
