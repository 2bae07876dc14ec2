"""One page's socket: keystrokes in, counts and the visible blocks out, with no Streamlit rerun."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic_core import PydanticSerializationError, to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from tokviz.errors import TokenizerError
from tokviz.runtime.failures import message_for
from tokviz.runtime.offers import OfferError
from tokviz.ui.desks.base import STALE, Answer, Desk
from tokviz.ui.messages import parsing
from tokviz.ui.messages.base import LookUp, Question
from tokviz.ui.workshop import Workshop

_DESKS: dict[str, Callable[[Workshop], Desk]] = {}


def _as_json(answer: Answer) -> str:
    """pydantic's writer takes a quarter of the time, but no lone surrogate."""
    try:
        return to_json(answer).decode()
    except PydanticSerializationError:
        return json.dumps(answer)


class OldConnection:
    def __init__(self, socket: WebSocket, workshop: Workshop) -> None:
        self._socket = socket
        self._desks = {op: desk(workshop) for op, desk in _DESKS.items()}
        self._current: tuple[int, Desk] | None = None
        self._slow_look_up: asyncio.Task[None] | None = None

    running: "asyncio.Task[None] | None" = None
    text = ""

    async def take(self, raw: str) -> None:
        request: Question | LookUp = parsing.parse(parsing.LIVE, raw)
        if isinstance(request, Question):
            if self.running:
                self.running.cancel()
            request = request.completed(self.text)
            self.text, self._current = request.text, None
            self.running = asyncio.create_task(self._answer(request))
        elif request.is_slow:
            await self._start_slow_look_up(request)
        else:
            await self._look_up(request)

    def close(self) -> None:
        for task in filter(None, (self.running, self._slow_look_up)):
            task.cancel()
        for desk in self._desks.values():
            desk.close()

    async def _send(self, request_id: int, answer: Answer) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The tab has closed.
            await self._socket.send_text(_as_json({"id": request_id, **answer}))

    async def _answer(self, question: Question) -> None:
        desk = self._desks[question.op]
        try:
            answer = await desk.answer(question, partial(self._send, question.id))
            self._current = (question.id, desk)
        except OfferError as offer:
            answer = offer.answer
        except Exception as error:
            failed = isinstance(error, TokenizerError)
            answer = {"error": message_for(error), "tokenizerFailed": failed}
        if desk.held:
            answer["tokenizer"] = desk.held.describe()
        await self._send(question.id, answer)

    async def _start_slow_look_up(self, request: LookUp) -> None:
        """It runs beside typing and scrolling, one at a time."""
        if self._slow_look_up:
            await self._slow_look_up
        self._slow_look_up = asyncio.create_task(self._look_up(request))

    async def _look_up(self, request: LookUp) -> None:
        answer = STALE
        if self._current and self._current[0] == request.of:
            try:
                answer = await self._current[1].look_up(request)
            except Exception as error:
                answer = {"error": message_for(error)}
        await self._send(request.id, answer)
