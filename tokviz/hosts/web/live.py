"""One open page's socket: options in, replies out, with no Streamlit rerun."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, SkipValidation, ValidationError
from pydantic_core import PydanticSerializationError, to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from tokviz._limits import MAX_TEXT_BYTES, check_size
from tokviz.errors import InputError
from tokviz.features import pages
from tokviz.runtime.failures import OfferError, failure_for
from tokviz.runtime.options import PageOptions, Place
from tokviz.runtime.page import LookUp, Page
from tokviz.runtime.session import Message, Orders, Services, Session

_STALE = {"stale": True}
# The close code for a message that no page sends.
_UNACCEPTABLE = 1003


def unexpected_request() -> InputError:
    return InputError("The request is not one that this page sends. Reload the page.")


class PageRequest(BaseModel):
    page: str
    options: Annotated[dict[str, Any], SkipValidation] = {}

    def read(self) -> tuple[Page[Any], PageOptions]:
        if self.page not in pages():
            raise unexpected_request()
        page = pages()[self.page]
        try:
            return page, page.options.model_validate(self.options)
        except ValidationError as error:
            own = error.errors()[0].get("ctx", {}).get("error")
            raise own if isinstance(own, InputError) else unexpected_request() from error


class _Question(PageRequest):
    """What a page sends whenever its options change."""

    id: int
    orders: Orders = Orders()
    keep: tuple[Place, Place] = (0, 0)
    """The `text` option goes between this many UTF-16 units of the last text's start and end."""

    def complete_text(self, last: str) -> str:
        if "text" not in self.options:
            return ""
        (head, tail), middle = self.keep, self.options["text"]
        if last.isascii():
            text: str = last[:head] + middle + last[len(last) - tail :]
        else:  # The cut may fall between the halves of an emoji.
            units, middle = (str.encode(t, "utf-16-le", "surrogatepass") for t in (last, middle))
            whole = units[: 2 * head] + middle + units[len(units) - 2 * tail :]
            text = whole.decode("utf-16-le", "surrogatepass")
        # The page refuses such a text itself. Without this, edits could pile up without end.
        check_size(len(text), MAX_TEXT_BYTES, "The text")
        self.options["text"] = text
        return text


class _LookUpRequest(BaseModel):
    id: int
    name: str = Field(alias="lookUp")
    of: int
    """The id of the question whose answer it is about."""
    request: dict[str, Any] = {}


def _as_json(message: Message) -> str:
    """pydantic's writer takes a quarter of the time, but refuses a lone surrogate."""
    try:
        return to_json(message).decode()
    except PydanticSerializationError:
        return json.dumps(message)


class LiveConnection:
    def __init__(self, socket: WebSocket, services: Services) -> None:
        self._socket = socket
        self._services = services
        self._memory: dict[type, Any] = {}
        self._text = ""
        self._answering: asyncio.Task[None] | None = None
        self._slow_look_up: asyncio.Task[None] | None = None
        self._on_screen: tuple[int, Page[Any]] | None = None

    async def serve(self) -> None:
        await self._socket.accept()
        try:
            async for raw in self._socket.iter_text():
                message = json.loads(raw)
                if "lookUp" in message:
                    await self._take_look_up(_LookUpRequest.model_validate(message))
                else:
                    self._take_question(_Question.model_validate(message))
        # Starlette raises a KeyError for a binary frame.
        except (ValueError, TypeError, RecursionError, KeyError):
            await self._socket.close(code=_UNACCEPTABLE)
        finally:
            for task in filter(None, (self._answering, self._slow_look_up)):
                task.cancel()
            for kept in self._memory.values():
                if hasattr(kept, "close"):
                    kept.close()

    async def _send(self, request_id: int, message: Message) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The tab has closed.
            await self._socket.send_text(_as_json({"id": request_id, **message}))

    def _take_question(self, question: _Question) -> None:
        if self._answering:  # Its answer would be out of date.
            self._answering.cancel()
        self._text, self._on_screen = question.complete_text(self._text), None
        self._answering = asyncio.create_task(self._answer(question))

    async def _answer(self, question: _Question) -> None:
        send = partial(self._send, question.id)
        session = Session(self._services, question.orders, self._memory, send)
        reply: Message
        try:
            page, options = question.read()
            reply = await page.answer(options, session)
            self._on_screen = (question.id, page)
        except OfferError as offer:
            reply = offer.answer
        except Exception as error:
            reply = failure_for(error)
        await send(session.completed(reply))

    async def _take_look_up(self, message: _LookUpRequest) -> None:
        if not self._on_screen or self._on_screen[0] != message.of:
            await self._send(message.id, _STALE)
            return
        look_up = self._on_screen[1].look_ups[message.name]
        work = partial(self._look_up, message, look_up, look_up.request(**message.request))
        if not look_up.is_slow:
            await work()
            return
        if self._slow_look_up:  # A page has one at a time.
            await self._slow_look_up
        self._slow_look_up = asyncio.create_task(work())

    async def _look_up(self, message: _LookUpRequest, look_up: LookUp, request: BaseModel) -> None:
        try:
            reply = await look_up.answer(request, Session(self._services, memory=self._memory))
        except Exception as error:
            reply = failure_for(error)
        await self._send(message.id, reply or _STALE)
