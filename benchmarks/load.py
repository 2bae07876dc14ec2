"""Typing under load: beside a hundred visitors' heavy requests, and among three hundred typists."""

import asyncio
import json
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import count
from statistics import median, quantiles
from typing import Any

import psutil

from benchmarks.report import report
from benchmarks.sample import prose, varied_words
from benchmarks.visitors import (
    KEYS_A_SECOND,
    Tally,
    answer_to,
    ask_once,
    live_socket,
    open_together,
    question,
    report_typing,
    server_for_a_room,
    type_together,
)
from devtools.harness import Server

_RUNS = 3
_TYPISTS, _OTHERS = 30, 100
_MANY_TYPISTS, _SECONDS = 300, 30
# Typists begin after two seconds.
_LEAD_SECONDS = 3
_MOST_SECONDS = 300

_Question = dict[str, Any]


def _chat(text: str, turns: int = 1) -> _Question:
    size = len(text) // turns
    messages = [
        {"role": "assistant" if turn % 2 else "user", "content": text[turn * size :][:size]}
        for turn in range(turns)
    ]
    return question("chat", tokenizer=["llama3"], text=json.dumps(messages))


def _stretches(text: str, length: int) -> Iterator[str]:
    """Each begins one character later, so no two requests are equal."""
    return (text[start : start + length] for start in count())


async def _ask_together(server: Server, questions: Iterator[_Question]) -> list[float]:
    return await asyncio.gather(*(ask_once(server, next(questions)) for _ in range(_OTHERS)))


async def _type_elsewhere(server: Server, ask: Callable[[str], _Question], tally: Tally) -> None:
    """A key on Chat, Chunks or Numbers is a small job, which must pass the heavy ones."""
    texts = _stretches(prose(10_000), 200)
    async with live_socket(server) as socket:
        while (began := time.perf_counter()) < tally.until:
            tally.errors += "error" in await answer_to(socket, ask(next(texts)))
            if began >= tally.since:
                tally.laps.append(1000 * (time.perf_counter() - began))
            await asyncio.sleep(began + 1 / KEYS_A_SECOND - time.perf_counter())


async def _beside(
    server: Server, crowd: Callable[[], Awaitable[list[float]]]
) -> tuple[Tally, Tally, float]:
    """The keys on Explore and elsewhere while the crowd waits, and the crowd's longest wait."""
    tallies = explore, elsewhere = Tally(since=math.inf), Tally(since=math.inf)
    typing = asyncio.gather(
        type_together(server, _TYPISTS, _MOST_SECONDS, explore),
        _type_elsewhere(server, _chat, elsewhere),
        _type_elsewhere(server, lambda text: question("chunks", text=text), elsewhere),
        _type_elsewhere(server, lambda text: question("numbers", text=text[:20]), elsewhere),
    )
    await asyncio.sleep(_LEAD_SECONDS)
    for tally in tallies:
        tally.since = time.perf_counter()
    waits = await crowd()
    for tally in tallies:
        tally.until = time.perf_counter()
    await typing
    return explore, elsewhere, max(waits)


async def _beside_crowds(server: Server) -> None:
    corpora, documents = _stretches(varied_words(10_000), 3_900), _stretches(prose(60_000), 50_000)
    trainings = (question("train", algorithm="unigram", text=text) for text in corpora)
    chats = (_chat(text, turns=21) for text in _stretches(prose(10_000), 5_300))
    cuts = (question("chunks", text=text) for text in documents)
    crowds = {
        "open a page": partial(open_together, server, _OTHERS),
        "train Unigram on 3.9 KB": partial(_ask_together, server, trainings),
        "count a chat of 6 KB": partial(_ask_together, server, chats),
        "chunk 50 KB": partial(_ask_together, server, cuts),
    }
    await open_together(server, 10)
    for name, crowd in crowds.items():
        runs = [await _beside(server, crowd) for _ in range(_RUNS)]
        explore, elsewhere, waits = zip(*runs, strict=True)
        report_typing(f"{_OTHERS} {name}", list(explore))
        slow = quantiles([lap for run in elsewhere for lap in run.laps], n=20, method="inclusive")
        errors = sum(run.errors for run in elsewhere)
        report("  Keys on Chat, Chunks and Numbers", f"95th {slow[-1]:.0f} ms; {errors} errors")
        report(f"  The last of the {_OTHERS}", f"after {median(waits):.1f} s")


async def _many_typists(server: Server) -> None:
    process, runs = psutil.Process(server.pid), [Tally() for _ in range(_RUNS)]
    server_before, own_before = sum(process.cpu_times()[:2]), time.process_time()
    for tally in runs:
        await type_together(server, _MANY_TYPISTS, _SECONDS, tally)
    used = sum(process.cpu_times()[:2]) - server_before, time.process_time() - own_before
    report_typing(f"{_MANY_TYPISTS} typists", runs)
    server_ms, own_ms = (1000 * seconds / sum(run.requests for run in runs) for seconds in used)
    report(
        "  CPU time for a key's request", f"{server_ms:.2f} ms; the typists' own {own_ms:.2f} ms"
    )


def run() -> None:
    print(f"{_TYPISTS} typists beside other visitors, and then {_MANY_TYPISTS} (median of {_RUNS})")
    with server_for_a_room() as server:
        asyncio.run(_beside_crowds(server))
        asyncio.run(_many_typists(server))
