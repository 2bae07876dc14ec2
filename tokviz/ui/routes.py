"""The private routes that the browser components call."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from starlette.websockets import WebSocket

from tokviz._limits import (
    MAX_DOMAIN_BYTES,
    MAX_TEXT_BYTES,
    MAX_TOKENIZER_BYTES,
    MAX_TRANSLATION_BYTES,
    check_size,
)
from tokviz._paths import ASSETS
from tokviz.errors import TokvizError, brief
from tokviz.files import settings
from tokviz.files.bundles import File
from tokviz.files.text import decode_text
from tokviz.tokenizers import catalogue
from tokviz.ui.exports import export_chunks
from tokviz.ui.live import LiveConnection
from tokviz.ui.messages import parsing
from tokviz.ui.workshop import Workshop

Handler = Callable[[Request, Workshop], Awaitable[Response]]

# JSON spells a control character in six bytes.
_MAX_REQUEST_BYTES = 7 * MAX_TEXT_BYTES
_MANIFEST_BYTES = 500_000


def base_path() -> str:
    """`server.baseUrlPath`, as "" or "/like/this"."""
    return ("/" + str(st.get_option("server.baseUrlPath")).strip("/")).rstrip("/")


def route_prefix() -> str:
    """st.App adds `server.baseUrlPath` to Streamlit's routes, but not to ours."""
    return f"{base_path()}/_tokviz"


def build_routes(workshop: Workshop) -> list[BaseRoute]:
    async def live(socket: WebSocket) -> None:
        if _is_same_origin(socket):
            await LiveConnection(socket, workshop).serve()
        else:
            await socket.close(code=1008)

    def route(path: str, method: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            if not _is_same_origin(request):
                return JSONResponse({"error": "Requests from other sites are refused."}, 403)
            try:
                return await handler(request, workshop)
            except TokvizError as error:
                return JSONResponse({"error": str(error)}, 400)

        return Route(path, endpoint, methods=[method])

    inner = [
        WebSocketRoute("/live", live),
        route("/catalogue", "GET", _catalogue),
        route("/text", "POST", _read_text),
        route("/tokenizer", "POST", _add_tokenizer),
        route("/translations", "POST", _add_translations),
        route("/domain", "POST", _add_domain),
        route("/plotly.js", "GET", _plotly),
        route("/export", "POST", _export),
        Mount("/js", _Scripts(directory=ASSETS / "js")),
    ]
    return [Mount(route_prefix(), routes=inner)]


class _Scripts(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Checked on every load, so that an upgrade never mixes old and new modules.
        response.headers["Cache-Control"] = "no-cache"
        # Some Windows registries call .js plain text, which browsers will not run as a module.
        response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def _is_same_origin(connection: HTTPConnection) -> bool:
    origin = connection.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == connection.headers.get("host")


async def _body(request: Request, limit: int, name: str) -> bytes:
    declared = request.headers.get("content-length", "")
    check_size(int(declared) if declared.isdecimal() else 0, limit, brief(name))
    chunks, size = [], 0
    async for chunk in request.stream():
        chunks.append(chunk)
        size += len(chunk)
        check_size(size, limit, brief(name))
    return b"".join(chunks)


def catalogue_rows(*, check_files: bool) -> list[dict[str, object]]:
    return [
        {
            "key": entry.name,
            "title": entry.title,
            "family": entry.family,
            "models": entry.models,
            "aliases": [*entry.openai_models(), entry.repo or ""],
            "algorithm": entry.algorithm,
            "vocabSize": entry.vocab_size,
            "downloadBytes": entry.download_bytes() if check_files else None,
        }
        for entry in catalogue.listed()
    ]


async def _catalogue(request: Request, workshop: Workshop) -> Response:
    rows = await asyncio.to_thread(catalogue_rows, check_files=True)
    return JSONResponse({"rows": rows, "offline": settings.is_offline()})


async def _read_text(request: Request, workshop: Workshop) -> Response:
    name = request.query_params.get("name", "The file")
    content = await _body(request, MAX_TEXT_BYTES, name)
    read = await asyncio.to_thread(decode_text, content, name, request.query_params.get("encoding"))
    return JSONResponse(vars(read))


async def _add_tokenizer(request: Request, workshop: Workshop) -> Response:
    name = request.query_params.get("name", "The file")
    held = await workshop.shelf.add_upload(name, await _body(request, MAX_TOKENIZER_BYTES, name))
    return JSONResponse(held.describe())


async def _files(request: Request, limit: int) -> list[File]:
    """The body is a line of JSON with each file's name and size, and then the files."""
    body = await _body(request, limit + _MANIFEST_BYTES, "The upload")
    position = body.find(b"\n") + 1
    files = []
    for name, size in parsing.parse(parsing.MANIFEST, body[:position]):
        files.append(File(name, body[position : position + size]))
        position += size
    return files


async def _add_translations(request: Request, workshop: Workshop) -> Response:
    files = await _files(request, MAX_TRANSLATION_BYTES)
    return JSONResponse(
        await workshop.studies.add_upload(files, request.query_params.get("encoding"))
    )


async def _add_domain(request: Request, workshop: Workshop) -> Response:
    files = await _files(request, MAX_DOMAIN_BYTES)
    return JSONResponse(
        await workshop.domains.add_upload(files, request.query_params.get("encoding"))
    )


async def _plotly(request: Request, workshop: Workshop) -> Response:
    """From the installed package. Its address holds its version, so it may be kept for good."""
    script = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return FileResponse(script, headers=headers, media_type="text/javascript")


async def _export(request: Request, workshop: Workshop) -> Response:
    wanted = parsing.parse(parsing.EXPORT, await _body(request, _MAX_REQUEST_BYTES, "The text"))
    work = asyncio.create_task(export_chunks(wanted, workshop))
    # After the body, the only message to come is that the page has stopped waiting.
    leaving = asyncio.ensure_future(request.receive())
    done, pending = await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    if work not in done:
        return Response(status_code=499)
    # The page names the file. This type keeps a browser from ever running it on our origin.
    return StreamingResponse(work.result(), media_type="application/octet-stream")
