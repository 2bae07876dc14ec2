"""The private routes that the pages' scripts call, for uploads, downloads and the socket."""

import asyncio
import gzip
import io
import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import nullcontext
from dataclasses import asdict
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, TypeVar

import segno
from pydantic import Field, TypeAdapter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from starlette.websockets import WebSocket

from tokviz._limits import MAX_OPEN_PAGES, MAX_TEXT_BYTES, MAX_TOKENIZER_BYTES, MB, check_size
from tokviz._paths import ASSETS
from tokviz._threads import in_waiting_thread
from tokviz.errors import InputError, TokvizError, brief
from tokviz.features import NAMES, pages
from tokviz.files import guests, price_list, settings
from tokviz.files.text import decode_text
from tokviz.hosts.web.live import LiveConnection, PageRequest, unexpected_request
from tokviz.hosts.web.page_parts import catalogue_rows, widget_page
from tokviz.render.panel import Panel
from tokviz.runtime.failures import OfferError, failure_for
from tokviz.runtime.hosting import HostingConfig
from tokviz.runtime.options import Place
from tokviz.runtime.session import Services, Session
from tokviz.runtime.uploads import UPLOAD_PREFIX, Visitor, read_files

PREFIX = "/_tokviz"

_T = TypeVar("_T")
Handler = Callable[[Request, Services], Awaitable[Response]]

# JSON spells a control character in six bytes.
_JSON_EXTRA_BYTES = 6 * MAX_TEXT_BYTES
_MANIFEST_BYTES = 500_000
# This many large requests are read at once, since each stays in memory until its job is done.
_LARGE_BODIES = 4
_SILENCE_SECONDS = 60
_QR_BYTES = 2_000


class _ExportRequest(PageRequest):
    format: str


_EXPORT = TypeAdapter(_ExportRequest)
_MANIFEST: TypeAdapter[list[tuple[str, int]]] = TypeAdapter(
    Annotated[list[tuple[Annotated[str, Field(max_length=1_000)], Place]], Field(min_length=1)]
)


def build_routes(services: Services, hosting: HostingConfig) -> list[BaseRoute]:
    """The `AccessMiddleware` has checked each request's origin."""
    visitors: set[WebSocket] = set()
    large_bodies = asyncio.Semaphore(_LARGE_BODIES)

    async def live(socket: WebSocket) -> None:
        if len(visitors) >= MAX_OPEN_PAGES:
            return await socket.close(code=1013)
        visitors.add(socket)
        try:
            await LiveConnection(socket, services).serve()
        finally:
            visitors.remove(socket)

    async def join_addresses(request: Request, services: Services) -> Response:
        if not hosting.is_announced or guests.serving.get():
            return JSONResponse({"join": None})
        addresses = [{"url": url, "adapter": name} for url, name in hosting.join_urls().items()]
        return JSONResponse({"join": addresses})

    def route(path: str, method: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            length = request.headers.get("content-length", "")
            is_small = method == "GET" or (length.isdecimal() and int(length) <= MB)
            try:
                async with nullcontext() if is_small else large_bodies:
                    return await handler(request, services)
            except TokvizError as error:
                return JSONResponse(failure_for(error), 400)
            except ClientDisconnect:
                return Response(status_code=499)
            except Exception as error:  # A traceback in the log could quote the visitor's text.
                return JSONResponse(failure_for(error), 500)

        return Route(path, endpoint, methods=[method])

    inner = [
        WebSocketRoute("/live", live),
        route("/catalogue", "GET", _catalogue),
        route("/prices", "POST", _update_prices),
        route("/text", "POST", _read_text),
        route("/tokenizer", "POST", _add_tokenizer),
        route("/held", "POST", _is_held),
        route("/upload/{kind}", "POST", _add_upload),
        route("/plotly.js", "GET", _plotly),
        route("/export", "POST", _export),
        route("/room", "GET", join_addresses),
        route("/qr", "POST", _qr_code),
        route("/widget/{page}", "GET", _widget),
        Mount("/assets", _Scripts(directory=ASSETS)),
    ]
    return [Mount(hosting.base_path + PREFIX, routes=inner)]


class _Scripts(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        # The folders also hold data, such as the lessons with their explanations.
        if not path.endswith(".js"):
            return Response(status_code=404)
        response = await super().get_response(path, scope)
        # The browser checks it on every load, so that an upgrade never mixes old and new modules.
        response.headers["Cache-Control"] = "no-cache"
        # Some Windows registries call .js plain text, which browsers will not run as a module.
        response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


async def _body(request: Request, limit: int, name: str, *, wrapping: int = 0) -> bytes:
    """`wrapping` is room for what surrounds the content. The caller then checks the content."""
    declared = request.headers.get("content-length", "")
    check_size(int(declared) - wrapping if declared.isdecimal() else 0, limit, brief(name))
    body = io.BytesIO()  # Joining the chunks at the end would hold up everyone's keys.
    try:
        async with asyncio.timeout(_SILENCE_SECONDS) as patience:
            async for chunk in request.stream():
                body.write(chunk)
                check_size(body.tell() - wrapping, limit, brief(name))
                patience.reschedule(asyncio.get_running_loop().time() + _SILENCE_SECONDS)
    except TimeoutError:
        raise InputError(f"{brief(name)} stopped arriving. Try again.") from None
    return body.getvalue()


def _parsed(shape: TypeAdapter[_T], raw: bytes) -> _T:
    try:
        # pydantic's own JSON reader would refuse a lone surrogate before we could say where it is.
        return shape.validate_python(json.loads(raw))
    except (ValueError, RecursionError) as error:
        raise unexpected_request() from error


async def _catalogue(request: Request, services: Services) -> Response:
    rows = await in_waiting_thread(lambda: catalogue_rows(check_files=True))
    return JSONResponse({"rows": rows, "offline": settings.is_offline()})


async def _update_prices(request: Request, services: Services) -> Response:
    return JSONResponse({"source": (await in_waiting_thread(price_list.update)).describe()})


async def _read_text(request: Request, services: Services) -> Response:
    name = request.query_params.get("name", "The file")
    content = await _body(request, MAX_TEXT_BYTES, name)
    read = await services.jobs.in_thread(
        decode_text, content, name, request.query_params.get("encoding")
    )
    return JSONResponse(vars(read))


async def _add_tokenizer(request: Request, services: Services) -> Response:
    name = request.query_params.get("name", "The file")
    content = await _body(request, MAX_TOKENIZER_BYTES, name)
    secret = request.query_params.get("secret", "")
    loaded = await services.tokenizers.add_upload(name, content, secret, _visitor(request))
    return JSONResponse(loaded.describe())


async def _is_held(request: Request, services: Services) -> Response:
    key = (await _body(request, MB, "The name")).decode(errors="replace")
    return JSONResponse(
        {"isHeld": key.startswith(UPLOAD_PREFIX) and bool(services.tokenizers.ready(key))}
    )


def _manifest(body: bytes, limit: int) -> list[tuple[str, int]]:
    """The body is a line of JSON with each file's name and size, and then the files."""
    position = body.find(b"\n") + 1
    check_size(len(body) - position, limit, "The upload")
    if position > _MANIFEST_BYTES:
        raise InputError("The upload has too many files, or their names are too long. Use fewer.")
    manifest = _parsed(_MANIFEST, body[:position])
    if sum(size for _, size in manifest) != len(body) - position:
        raise InputError("The upload did not arrive whole. Choose the files again.")
    return manifest


def _visitor(request: Request) -> Visitor:
    address = request.client.host if request.client else ""
    return Visitor(address, request.headers.get("x-tokviz-tab", "")[:100])


async def _add_upload(request: Request, services: Services) -> Response:
    kinds = {kind.name: kind for page in pages().values() for kind in page.uploads}
    if (kind := kinds.get(request.path_params["kind"])) is None:
        return Response(status_code=404)
    body = await _body(request, kind.limit, "The upload", wrapping=_MANIFEST_BYTES)
    manifest, encoding = _manifest(body, kind.limit), request.query_params.get("encoding")
    upload = await services.jobs.run(read_files, kind, body, manifest, encoding)
    key = services.uploads.add(kind.name, upload, _visitor(request))
    return JSONResponse({"key": key, "title": upload.title, "guessed": upload.is_encoding_guessed})


def _plotly_path() -> Path:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(_plotly_path().read_bytes(), 6)


async def _plotly(request: Request, services: Services) -> Response:
    """Serve the installed package's copy. Its address holds its version, so it may be cached."""
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return FileResponse(_plotly_path(), headers=headers, media_type="text/javascript")
    # It is packed once here, or Streamlit would compress its 5 MB again for each student.
    packed = await in_waiting_thread(_packed_plotly)
    return Response(
        packed, headers=headers | {"Content-Encoding": "gzip"}, media_type="text/javascript"
    )


async def _qr_code(request: Request, services: Services) -> Response:
    link = await _body(request, MB, "The link")
    if not 0 < len(link) <= _QR_BYTES:
        raise InputError("The link is too long for a QR code.")
    code = await services.jobs.in_thread(lambda: segno.make_qr(link, error="l"))
    return JSONResponse({"image": code.svg_data_uri(dark="#000", light="#fff", omitsize=True)})


async def _widget(request: Request, services: Services) -> Response:
    if (name := request.path_params["page"]) not in NAMES:
        return Response(status_code=404)
    return HTMLResponse(
        await in_waiting_thread(widget_page, name), headers={"Cache-Control": "no-cache"}
    )


async def _download(body: bytes, session: Session) -> Iterable[str | bytes]:
    wanted = _parsed(_EXPORT, body)
    page, options = wanted.read()
    if wanted.format not in page.exports:
        raise unexpected_request()
    try:
        content = await page.exports[wanted.format](options, session)
    except OfferError:
        raise InputError("There is nothing to download until the page shows a result.") from None
    if isinstance(content, Panel):
        if content.chart is None:
            raise InputError("There is no chart to save for these choices.")
        content = json.dumps(asdict(content))
    return [content] if isinstance(content, str | bytes) else content


async def _export(request: Request, services: Services) -> Response:
    body = await _body(request, MAX_TEXT_BYTES, "The text", wrapping=_JSON_EXTRA_BYTES)
    work = asyncio.create_task(_download(body, Session(services)))
    # After the body, the only message to come is that the page has stopped waiting.
    leaving = asyncio.ensure_future(request.receive())
    done, pending = await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    if work not in done:
        return Response(status_code=499)
    # The page names the file. This type keeps a browser from ever running it on our origin.
    return StreamingResponse(work.result(), media_type="application/octet-stream")
