"""Simulated visitors: a typist on the live socket, and a browser that opens a page."""

import asyncio
import json
import random
import time
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.sample import prose
from devtools.harness import Server
from tokviz._limits import MB
from tokviz.features import NAMES

KEYS_A_SECOND = 5
_OPENING_CHARS = 200
# What Explore asks for at 1366×768.
_WINDOWS = [
    {"view": "text", "above": 8, "below": 12, "columns": 60},
    {"view": "ids", "above": 4, "below": 6, "columns": 60},
]


@dataclass
class Tally:
    laps: list[float] = field(default_factory=list)
    errors: int = 0


async def answer_to(socket: ClientConnection, question: dict[str, object]) -> dict[str, Any]:
    await socket.send(json.dumps(question))
    while "progress" in (answer := json.loads(await socket.recv())):
        pass
    return dict(answer)


def live_socket(server: Server) -> connect:
    return connect(f"ws://127.0.0.1:{server.port}/_tokviz/live", max_size=None, compression=None)


async def type_on(server: Server, tokenizer: str, seat: int, seconds: int, tally: Tally) -> None:
    """As the page does: keys that come while an answer is due go together in the next request.

    Each key is timed from its press to the first answer that has it.
    """
    keys = seconds * KEYS_A_SECOND
    text = prose(_OPENING_CHARS + keys + seat)
    base = {"op": "split", "tokenizer": tokenizer, "windows": _WINDOWS}
    async with live_socket(server) as socket:
        answer = await answer_to(socket, base | {"id": 0, "text": text[:_OPENING_CHARS]})
        start, sent = time.perf_counter() + 2 + random.Random(seat).random() / KEYS_A_SECOND, 0
        presses = [start + key / KEYS_A_SECOND for key in range(keys)]
        while sent < keys and "counts" in answer:
            await asyncio.sleep(presses[sent] - time.perf_counter())
            typed = max(sent + 1, bisect_right(presses, time.perf_counter()))
            at, caret = _OPENING_CHARS + sent, _OPENING_CHARS + typed
            windows = [
                window | {"have": [block["key"] for block in shown["blocks"]]}
                for window, shown in zip(_WINDOWS, answer["windows"], strict=True)
            ]
            edit = {"id": typed, "text": text[at:caret], "keep": [at, 0], "caret": caret}
            answer = await answer_to(socket, base | edit | {"windows": windows})
            tally.laps += [1000 * (time.perf_counter() - press) for press in presses[sent:typed]]
            tally.errors += answer.get("counts", {}).get("characters") != caret
            sent = typed
        tally.errors += keys - sent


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


async def open_together(server: Server, count: int) -> list[float]:
    pages = ["" if name == "explore" else name for name in NAMES]
    return await asyncio.gather(*(_open(server, pages[n % len(pages)]) for n in range(count)))


def memory_mb(server: Server) -> float:
    process = psutil.Process(server.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / MB
