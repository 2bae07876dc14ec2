"""A lecture hall on one server: a hundred typists, and views that all of them open together."""

import asyncio
import math
import time
from collections.abc import Awaitable
from statistics import median

import psutil

from benchmarks.report import report
from benchmarks.sample import prose
from benchmarks.visitors import (
    KEYS_A_SECOND,
    TOKENIZERS,
    Tally,
    ask_once,
    memory_mb,
    question,
    report_typing,
    server_for_a_room,
    type_together,
)
from devtools.harness import Server
from tokviz._limits import MB

_TYPISTS, _SECONDS, _RUNS = 100, 60, 5
_VIEWS: dict[str, tuple[str, dict[str, object]]] = {
    "a lesson's answer": ("lessons", {"lesson": "chat", "step": 4, "revealed": True}),
    "Languages": ("languages", {"tokenizer": "cl100k_base"}),
    "the map of integers": ("numbers", {"view": "map", "tokenizer": ["gpt2"], "to": "9999"}),
    "Glitch tokens": ("glitch", {"model": "gpt2", "view": "effect", "text": ""}),
    "the trade-off": ("vocabulary", {"view": "tradeoff", "tokenizer": "gpt2", "width": "768"}),
    "SmolLM2's template": (
        "chat",
        {"tokenizer": ["smollm2"], "text": '[{"role": "user", "content": "Hi"}]'},
    ),
}


async def _paste(server: Server, text: str) -> None:
    await asyncio.sleep(5)
    if math.isinf(await ask_once(server, question("explore", tokenizer="gpt2", text=text))):
        raise SystemExit("The paste was not counted.")


async def _typing(server: Server, seconds: int, *beside: Awaitable[None]) -> Tally:
    tally = Tally()
    await asyncio.gather(type_together(server, _TYPISTS, seconds, tally), *beside)
    return tally


async def _following(server: Server) -> None:
    """The whole class opens one of the lessons' heavier views at the same moment."""
    for name, (page, options) in _VIEWS.items():
        visits = (ask_once(server, question(page, **options)) for _ in range(_TYPISTS))
        laps = await asyncio.gather(*visits)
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
    report_typing(f"{_TYPISTS} typists, median of {_RUNS}", runs)
    report("The server's share of one core", f"{process.cpu_percent():.0f}%")
    first, last = sizes[0], sizes[-1]
    figure = f"{first:.0f} MB, then {last:.0f}"
    report("Memory, whole catalogue", figure, "2 GB, flat", met=last < min(2_000, 1.05 * first))
    runs = [await _typing(server, 20, _paste(server, prose(10 * MB - n))) for n in range(3)]
    report_typing("Beside a 10 MB paste, median of 3", runs)
    await _following(server)
    report(
        "Memory after all that",
        f"{memory_mb(server):.0f} MB",
        "2 GB",
        met=memory_mb(server) < 2_000,
    )


def run() -> None:
    print(f"A room of guests: {KEYS_A_SECOND} keys a second under {len(TOKENIZERS)} tokenizers")
    began = time.perf_counter()
    with server_for_a_room() as server:
        report("Command to ready", f"{time.perf_counter() - began:.0f} s")
        asyncio.run(_hall(server))
