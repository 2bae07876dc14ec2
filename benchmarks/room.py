"""A lecture hall on one server: a hundred typists, and views that all of them open together."""

import asyncio
import time
from collections.abc import Awaitable
from statistics import median, quantiles

import psutil

from benchmarks.report import report
from benchmarks.sample import prose
from benchmarks.visitors import KEYS_A_SECOND, Tally, answer_to, live_socket, memory_mb, type_on
from devtools.harness import TOKVIZ, Server, running_server
from tokviz._limits import MB
from tokviz.tokenizers import catalogue

_TYPISTS, _SECONDS, _RUNS = 100, 60, 5
_NAMES = [entry.name for entry in catalogue.listed() if entry.is_subword]
_VIEWS: dict[str, dict[str, object]] = {
    "a lesson's answer": {"op": "lesson", "lesson": "chat", "step": 3, "revealed": True},
    "Languages": {"op": "languages", "tokenizer": "cl100k_base"},
    "the map of integers": {
        "op": "numbers",
        "view": "map",
        "tokenizers": ["gpt2"],
        "start": "0",
        "end": "9999",
    },
    "Glitch tokens": {"op": "glitch", "model": "gpt2", "view": "effect"},
    "the trade-off": {"op": "vocabulary", "view": "tradeoff", "tokenizer": "gpt2", "width": "768"},
    "SmolLM2's template": {
        "op": "chat",
        "tokenizers": ["smollm2"],
        "text": '[{"role": "user", "content": "Hi"}]',
    },
}


async def _paste(server: Server, text: str) -> None:
    async with live_socket(server) as socket:
        await asyncio.sleep(5)
        answer = await answer_to(
            socket, {"op": "split", "id": 1, "tokenizer": "gpt2", "text": text}
        )
        if "counts" not in answer:
            raise SystemExit(f"The paste was not counted: {answer}")


async def _typing(server: Server, seconds: int, *beside: Awaitable[None]) -> Tally:
    tally = Tally()
    typists = (type_on(server, _NAMES[n % len(_NAMES)], n, seconds, tally) for n in range(_TYPISTS))
    await asyncio.gather(*typists, *beside)
    return tally


def _report_typing(subject: str, runs: list[Tally]) -> None:
    slow = sorted(quantiles(run.laps, n=20)[-1] for run in runs)
    usual = median(median(run.laps) for run in runs)
    most = median(max(run.laps) for run in runs)
    errors = sum(run.errors for run in runs)
    figure = f"95th {median(slow):.0f} ms ({slow[0]:.0f} to {slow[-1]:.0f}); median {usual:.0f}; "
    figure += f"most {most:.0f}; {errors} errors"
    report(subject, figure, "100 ms", met=median(slow) < 100 and not errors)


async def _follow(server: Server, question: dict[str, object]) -> float:
    async with live_socket(server) as socket:
        began = time.perf_counter()
        answer = await answer_to(socket, {"id": 1, "text": "", **question})
        return float("inf") if "error" in answer else time.perf_counter() - began


async def _following(server: Server) -> None:
    """The whole class opens one of the lessons' heavier views at the same moment."""
    for name, question in _VIEWS.items():
        laps = await asyncio.gather(*(_follow(server, question) for _ in range(_TYPISTS)))
        report(
            f"{_TYPISTS} open {name}",
            f"the last after {max(laps):.1f} s; median {median(laps):.1f}",
        )


async def _hall(server: Server) -> None:
    runs, sizes, process = [], [], psutil.Process(server.pid)
    process.cpu_percent()
    for _ in range(_RUNS):
        runs.append(await _typing(server, _SECONDS))
        sizes.append(memory_mb(server))
    _report_typing(f"{_TYPISTS} typists, median of {_RUNS}", runs)
    report("The server's share of one core", f"{process.cpu_percent():.0f}%")
    first, last = sizes[0], sizes[-1]
    figure = f"{first:.0f} MB, then {last:.0f}"
    report("Memory, whole catalogue", figure, "2 GB, flat", met=last < min(2_000, 1.05 * first))
    runs = [await _typing(server, 20, _paste(server, prose(10 * MB - n))) for n in range(3)]
    _report_typing("Beside a 10 MB paste, median of 3", runs)
    await _following(server)
    report(
        "Memory after all that",
        f"{memory_mb(server):.0f} MB",
        "2 GB",
        met=memory_mb(server) < 2_000,
    )


def run() -> None:
    print(f"A room of guests, typing {KEYS_A_SECOND} keys a second under {len(_NAMES)} tokenizers")
    began = time.perf_counter()
    with running_server([*TOKVIZ[:-1], "--guests", "--port"]) as server:
        while "Ready for the room" not in server.log.read_text():
            time.sleep(0.1)
        report("Command to ready", f"{time.perf_counter() - began:.0f} s")
        asyncio.run(_hall(server))
