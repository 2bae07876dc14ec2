"""What a class that opens pages together does to a typist, and to the server's memory."""

import asyncio
from statistics import median

from benchmarks.report import report
from benchmarks.visitors import Tally, memory_mb, open_together, type_on
from devtools.harness import Server, running_server
from tokviz.tokenizers import catalogue

_RUNS = 5
_TYPING_SECONDS = 8
# The typist begins after two seconds.
_OPENING_AFTER_SECONDS = 3
_WAVE, _WAVES = 50, 40


async def _beside_a_typist(server: Server, count: int) -> tuple[float, float]:
    """The slowest key in milliseconds, and the last page in seconds."""
    tally = Tally()
    typing = asyncio.create_task(type_on(server, catalogue.DEFAULT, 0, _TYPING_SECONDS, tally))
    await asyncio.sleep(_OPENING_AFTER_SECONDS)
    laps = await open_together(server, count)
    await typing
    return max(tally.laps), max(laps)


async def _measure(server: Server) -> None:
    await open_together(server, 10)
    for count in (30, 100):
        runs = [await _beside_a_typist(server, count) for _ in range(_RUNS)]
        key, page = map(median, zip(*runs, strict=True))
        figure = f"slowest key {key:.0f} ms; last page after {page:.2f} s"
        report(f"{count} pages opening, median of {_RUNS}", figure, "1 s a key", met=key < 1000)
    sizes = []
    for _ in range(_WAVES):
        await open_together(server, _WAVE)
        sizes.append(memory_mb(server))
    quarters = [median(sizes[n : n + _WAVES // 4]) for n in range(0, _WAVES, _WAVES // 4)]
    figure = f"{', '.join(f'{size:.0f}' for size in quarters)} MB by quarter; most {max(sizes):.0f}"
    is_level = quarters[-1] < 1.05 * quarters[0]
    report(f"Memory over {_WAVE * _WAVES:,} page opens", figure, "level", met=is_level)


def run() -> None:
    print("A class opening pages, beside one typist")
    with running_server() as server:
        asyncio.run(_measure(server))
