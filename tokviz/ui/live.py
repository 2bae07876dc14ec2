"""One page's socket: keystrokes in, counts and the visible blocks out, with no Streamlit rerun."""

import asyncio
import json
import logging
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from tokviz.analysis.summary import Summary
from tokviz.errors import InputError, TokenizerError, TokvizError
from tokviz.render.blocks import open_view, token_before
from tokviz.render.details import details_html
from tokviz.render.legend import legend_html
from tokviz.render.markup import line_html
from tokviz.tokenizers.split import Split
from tokviz.ui import messages
from tokviz.ui.messages import InspectRequest, SplitRequest, Window, WindowRequest
from tokviz.ui.shelf import Held
from tokviz.ui.workshop import Workshop

Answer = dict[str, Any]

_PROGRESS_SECONDS = 0.15
_log = logging.getLogger("tokviz")


class LiveConnection:
    def __init__(self, socket: WebSocket, workshop: Workshop) -> None:
        self._socket = socket
        self._workshop = workshop
        self._current: tuple[int, Split] | None = None
        self._last_typed: Split | None = None

    async def serve(self) -> None:
        await self._socket.accept()
        running: asyncio.Task[None] | None = None
        text = ""
        try:
            async for raw in self._socket.iter_text():
                request = messages.parse(messages.LIVE, raw)
                if isinstance(request, SplitRequest):
                    if running:  # Its answer would be stale.
                        running.cancel()
                    request = request.completed(text)
                    text = request.text
                    running = asyncio.create_task(self._answer_split(request))
                else:
                    await self._send(request.id, self._look_up(request))
        except (InputError, KeyError):  # KeyError is Starlette's word for a binary frame.
            await self._socket.close(code=1003)
        finally:
            if running:
                running.cancel()

    async def _send(self, request_id: int, answer: Answer) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The tab has closed.
            await self._socket.send_text(json.dumps({"id": request_id, **answer}))

    async def _answer_split(self, request: SplitRequest) -> None:
        answer: Answer = {}
        self._current = None
        try:
            held = await self._wait_for_tokenizer(request)
            answer["tokenizer"] = held.describe()
            split, summary = await self._workshop.split(held, request, self._last_typed)
            self._last_typed = None if request.from_ids else split
            self._current = (request.id, split)
            token = None if request.from_ids else _token_at_caret(split, request.caret)
            windows = [_window(split, window, token) for window in request.windows]
            answer |= _summary(split, summary) | {"windows": windows}
        except TokvizError as error:
            answer |= {"error": str(error), "tokenizerFailed": isinstance(error, TokenizerError)}
        except Exception as error:
            # The type alone: the error's own words may quote the user's text.
            _log.error("Splitting failed with %s", type(error).__name__)
            answer["error"] = f"tokviz failed on this input ({type(error).__name__})."
        await self._send(request.id, answer)

    async def _wait_for_tokenizer(self, request: SplitRequest) -> Held:
        shelf = self._workshop.shelf
        if held := shelf.ready(request.tokenizer):
            return held
        loading = asyncio.create_task(shelf.get(request.tokenizer))
        try:
            while not (await asyncio.wait([loading], timeout=_PROGRESS_SECONDS))[0]:
                done, total = shelf.progress(request.tokenizer) or (None, None)
                await self._send(request.id, {"progress": {"done": done, "total": total}})
            return loading.result()
        finally:
            loading.cancel()

    def _look_up(self, request: WindowRequest | InspectRequest) -> Answer:
        if self._current is None or self._current[0] != request.of:
            return {"stale": True}
        split = self._current[1]
        if isinstance(request, WindowRequest):
            return _window(split, request, None)
        if request.token >= len(split):
            return {"stale": True}
        return {"html": details_html(split, request.token)}


def _token_at_caret(split: Split, caret: int) -> int | None:
    if not split.text.isascii():
        before = split.text[:caret].encode("utf-16-le")[: 2 * caret]
        caret = len(before.decode("utf-16-le", errors="ignore").encode())
    return token_before(split, caret)


def _summary(split: Split, summary: Summary) -> Answer:
    trip = summary.round_trip
    return {
        "counts": vars(summary.counts),
        "roundTrip": {
            "lossless": trip.lossless,
            "changes": trip.changes,
            "beforeHtml": line_html(trip.before),
            "afterHtml": line_html(trip.after),
        },
        "hints": [vars(hint) for hint in summary.hints],
        "legendHtml": legend_html(split),
    }


def _window(split: Split, window: Window, caret_token: int | None) -> Answer:
    view = open_view(split, window.view, reveal=window.reveal)
    token = caret_token if window.token is None else window.token
    if window.at is not None or token is None or token >= len(split):
        at, token = window.at or 0, None
    else:
        at = view.position_of(token)
    wanted = view.window(at, window.above, window.below, window.columns)
    if window.showing and window.showing[0] <= at <= window.showing[1]:
        top, bottom = window.showing
        wanted = [block for block in wanted if block.stop > top and block.start <= bottom] or wanted
    have = set(window.have)
    blocks = []
    for block in wanted:
        key = view.fingerprint(block)
        parts = None if key in have else view.parts(block)
        blocks.append({"start": block.start, "end": block.stop, "key": key, "parts": parts})
    return {"view": window.view, "length": view.length, "at": at, "token": token, "blocks": blocks}
