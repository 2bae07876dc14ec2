"""Simulated visitors: a typist on the live socket, and a browser that opens a page."""

import asyncio
import json
import math
import random
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from statistics import median, quantiles
from typing import Any
from uuid import uuid4

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.report import report
from benchmarks.sample import prose
from devtools.harness import TOKVIZ, Server, running_server
from tokviz._limits import MB
from tokviz.features import NAMES
from tokviz.features.explore.options import Options
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.claude_engine import lacks_ctok

KEYS_A_SECOND = 5
TOKENIZERS = [
    entry.name for entry in catalogue.listed() if entry.is_subword and not lacks_ctok(entry.name)
]
_OPENING_CHARS = 200
# What Explore asks for at 1366×768.
_WINDOWS = [
    {"view": "text", "above": 8, "below": 12, "columns": 60},
    {"view": "ids", "above": 4, "below": 6, "columns": 60},
]


@dataclass
class Tally:
    """The milliseconds of the keys that were pressed between two readings of `perf_counter`."""

    laps: list[float] = field(default_factory=list)
    errors: int = 0
    requests: int = 0
    """They are fewer than the keys when the server falls behind."""
    since: float = 0
    until: float = math.inf


def question(page: str, **options: object) -> dict[str, Any]:
    return {"page": page, "id": 1, "options": options, "orders": {"tab": f"{page} {uuid4()}"}}


async def answer_to(socket: ClientConnection, asked: dict[str, Any]) -> dict[str, Any]:
    await socket.send(json.dumps(asked))
    while {"progress", "early"} & (answer := json.loads(await socket.recv())).keys():
        pass
    return dict(answer)


def live_socket(server: Server) -> connect:
    url = f"ws://127.0.0.1:{server.port}/_tokviz/live"
    return connect(url, max_size=None, compression=None, open_timeout=None)


async def ask_once(server: Server, asked: dict[str, Any]) -> float:
    """Seconds until a newly opened page has its answer, or infinity if that is an error."""
    async with live_socket(server) as socket:
        began = time.perf_counter()
        answer = await answer_to(socket, asked)
        has_failed = any("error" in part for part in (answer, *answer.get("columns", ())))
        return math.inf if has_failed else time.perf_counter() - began


async def type_on(server: Server, tokenizer: str, seat: int, seconds: int, tally: Tally) -> None:
    """As the page does: keys that come while an answer is due go together in the next request.

    Each key is timed from its press to the first answer that has it.
    """
    keys = seconds * KEYS_A_SECOND
    text = prose(_OPENING_CHARS + keys + seat)
    options = Options(tokenizer=tokenizer, text=text[:_OPENING_CHARS]).model_dump(by_alias=True)
    opening = question("explore", **options | {"windows": _WINDOWS})
    async with live_socket(server) as socket:
        answer = await answer_to(socket, opening)
        start, sent = time.perf_counter() + 2 + random.Random(seat).random() / KEYS_A_SECOND, 0
        presses = [start + key / KEYS_A_SECOND for key in range(keys)]
        while sent < keys and presses[sent] < tally.until:
            if "counts" not in answer:
                tally.errors += keys - sent
                return
            await asyncio.sleep(presses[sent] - time.perf_counter())
            typed = max(sent + 1, bisect_right(presses, time.perf_counter()))
            at, caret = _OPENING_CHARS + sent, _OPENING_CHARS + typed
            windows = [
                window | {"have": [block["key"] for block in shown["blocks"]]}
                for window, shown in zip(_WINDOWS, answer["windows"], strict=True)
            ]
            edited = options | {"text": text[at:caret], "caret": caret, "windows": windows}
            edit = {"id": 1 + typed, "keep": [at, 0], "options": edited}
            answer = await answer_to(socket, opening | edit)
            tally.laps += [
                1000 * (time.perf_counter() - press)
                for press in presses[sent:typed]
                if tally.since <= press < tally.until
            ]
            tally.errors += answer.get("counts", {}).get("characters") != caret
            tally.requests += 1
            sent = typed


async def type_together(server: Server, count: int, seconds: int, tally: Tally) -> None:
    names = cycle(TOKENIZERS)
    await asyncio.gather(*(type_on(server, next(names), n, seconds, tally) for n in range(count)))


def report_typing(subject: str, runs: list[Tally]) -> None:
    slow = sorted(quantiles(run.laps, n=20)[-1] for run in runs)
    usual = median(median(run.laps) for run in runs)
    most = median(max(run.laps) for run in runs)
    errors = sum(run.errors for run in runs)
    figure = f"95th {median(slow):.0f} ms ({slow[0]:.0f} to {slow[-1]:.0f}); median {usual:.0f}; "
    figure += f"most {most:.0f}; {errors} errors"
    report(subject, figure, "100 ms", met=median(slow) < 100 and not errors)


@contextmanager
def server_for_a_room() -> Iterator[Server]:
    """It takes guests, and has loaded the whole catalogue."""
    with running_server([*TOKVIZ[:-1], "--guests", "--port"]) as server:
        while "Ready for the room" not in server.log.read_text():
            time.sleep(0.1)
        yield server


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
                return time.perf_counter() - began if has_component else math.inf


async def open_together(server: Server, count: int) -> list[float]:
    pages = ["" if name == "explore" else name for name in NAMES]
    return await asyncio.gather(*(_open(server, pages[n % len(pages)]) for n in range(count)))


def memory_mb(server: Server) -> float:
    process = psutil.Process(server.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / MB
