"""A lecture hall on one server: typists on the live socket, and pages opening together."""

import asyncio
import json
import random
import time
from bisect import bisect_right
from collections.abc import Awaitable
from dataclasses import dataclass, field
from statistics import median, quantiles
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.report import report
from benchmarks.sample import prose
from devtools.harness import TOKVIZ, Server, running_server
from tokviz._limits import MB
from tokviz.lessons.links import PAGES
from tokviz.tokenizers import catalogue

_TYPISTS, _KEYS_A_SECOND, _SECONDS, _OPENERS = 100, 5, 60, 30
_OPENING_CHARS = 200
_NAMES = [entry.name for entry in catalogue.listed() if entry.is_subword]
# What Explore asks for at 1366×768.
_WINDOWS = [
    {"view": "text", "above": 8, "below": 12, "columns": 60},
    {"view": "ids", "above": 4, "below": 6, "columns": 60},
]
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


@dataclass
class _Tally:
    laps: list[float] = field(default_factory=list)
    errors: int = 0


async def _answer(socket: ClientConnection, question: dict[str, object]) -> dict[str, Any]:
    await socket.send(json.dumps(question))
    while "progress" in (answer := json.loads(await socket.recv())):
        pass
    return dict(answer)


def _live(server: Server) -> connect:
    return connect(f"ws://127.0.0.1:{server.port}/_tokviz/live", max_size=None, compression=None)


async def _type(server: Server, seat: int, seconds: int, tally: _Tally) -> None:
    """As the page does: keys that come while an answer is due go together in the next request.

    Each key is timed from its press to the first answer that has it.
    """
    keys = seconds * _KEYS_A_SECOND
    text = prose(_OPENING_CHARS + keys + seat)
    base = {"op": "split", "tokenizer": _NAMES[seat % len(_NAMES)], "windows": _WINDOWS}
    async with _live(server) as socket:
        answer = await _answer(socket, base | {"id": 0, "text": text[:_OPENING_CHARS]})
        start, sent = time.perf_counter() + 2 + random.Random(seat).random() / _KEYS_A_SECOND, 0
        presses = [start + key / _KEYS_A_SECOND for key in range(keys)]
        while sent < keys and "counts" in answer:
            await asyncio.sleep(presses[sent] - time.perf_counter())
            typed = max(sent + 1, bisect_right(presses, time.perf_counter()))
            at, caret = _OPENING_CHARS + sent, _OPENING_CHARS + typed
            windows = [
                window | {"have": [block["key"] for block in shown["blocks"]]}
                for window, shown in zip(_WINDOWS, answer["windows"], strict=True)
            ]
            edit = {"id": typed, "text": text[at:caret], "keep": [at, 0], "caret": caret}
            answer = await _answer(socket, base | edit | {"windows": windows})
            tally.laps += [1000 * (time.perf_counter() - press) for press in presses[sent:typed]]
            tally.errors += answer.get("counts", {}).get("characters") != caret
            sent = typed
        tally.errors += keys - sent


async def _paste(server: Server, text: str) -> None:
    async with _live(server) as socket:
        await asyncio.sleep(5)
        answer = await _answer(socket, {"op": "split", "id": 1, "tokenizer": "gpt2", "text": text})
        if "counts" not in answer:
            raise SystemExit(f"The paste was not counted: {answer}")


async def _typing(server: Server, subject: str, seconds: int, *beside: Awaitable[None]) -> None:
    tally = _Tally()
    await asyncio.gather(
        *(_type(server, seat, seconds, tally) for seat in range(_TYPISTS)), *beside
    )
    slow = quantiles(tally.laps, n=20)[-1]
    figure = f"95th {slow:.0f} ms; median {median(tally.laps):.0f}; most {max(tally.laps):.0f}"
    figure += f"; {tally.errors} errors in {len(tally.laps):,}"
    if beside:
        report(subject, figure)
    else:
        report(subject, figure, "100 ms", met=slow < 100 and not tally.errors)


async def _open(server: Server, page: str) -> float:
    """Seconds until Streamlit has sent the page's component, over its own protocol."""
    began, has_component = time.perf_counter(), False
    url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    async with connect(url, subprotocols=[Subprotocol("streamlit")], max_size=None) as socket:
        request = BackMsg()
        request.rerun_script.page_name = page
        await socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await socket.recv(decode=False))
            has_component |= message.delta.new_element.WhichOneof("type") == "bidi_component"
            if message.WhichOneof("type") == "script_finished":
                return time.perf_counter() - began if has_component else float("inf")


async def _opening(server: Server) -> None:
    pages = ["" if name == "explore" else name for name in ("lessons", *PAGES)]
    laps = await asyncio.gather(*(_open(server, pages[n % len(pages)]) for n in range(_OPENERS)))
    figure = f"the last after {max(laps):.2f} s; median {median(laps):.2f}"
    report(f"{_OPENERS} pages opening together", figure, "no error", met=max(laps) < float("inf"))


async def _follow(server: Server, question: dict[str, object]) -> float:
    async with _live(server) as socket:
        began = time.perf_counter()
        answer = await _answer(socket, {"id": 1, "text": "", **question})
        return float("inf") if "error" in answer else time.perf_counter() - began


async def _following(server: Server) -> None:
    """The whole class opens one of the lessons' heavier views at the same moment."""
    for name, question in _VIEWS.items():
        laps = await asyncio.gather(*(_follow(server, question) for _ in range(_TYPISTS)))
        report(
            f"{_TYPISTS} open {name}",
            f"the last after {max(laps):.1f} s; median {median(laps):.1f}",
        )


def _memory(server: Server) -> float:
    process = psutil.Process(server.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / MB


async def _hall(server: Server) -> None:
    sizes = []
    for turn in ("first", "second"):
        await _opening(server)
        await _typing(server, f"{_TYPISTS} typists, {turn} minute", _SECONDS)
        sizes.append(_memory(server))
    first, second = sizes
    figure = f"{first:.0f} MB, then {second:.0f}"
    report("Memory, whole catalogue", figure, "2 GB, flat", met=second < min(2_000, 1.05 * first))
    await _typing(server, "The same, beside a 10 MB paste", 20, _paste(server, prose(10 * MB)))
    await _following(server)
    report(
        "Memory after all that", f"{_memory(server):.0f} MB", "2 GB", met=_memory(server) < 2_000
    )


def run() -> None:
    print(f"A room of guests, typing {_KEYS_A_SECOND} keys a second under {len(_NAMES)} tokenizers")
    began = time.perf_counter()
    with running_server([*TOKVIZ[:-1], "--guests", "--port"]) as server:
        while "Ready for the room" not in server.log.read_text():
            time.sleep(0.1)
        report("Command to ready", f"{time.perf_counter() - began:.0f} s")
        asyncio.run(_hall(server))
