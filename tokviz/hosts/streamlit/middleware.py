"""Requests for Streamlit's own routes go in. Its index page is amended, and unused ones closed."""

import asyncio
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from tokviz.features import NAMES

_UNUSED_ROUTES = ("/_stcore/upload_file", "/_stcore/metrics", "/_stcore/agent")
# Opening a page takes the event loop 3 ms. Pages are let in a few at a time, so keys pass between.
_OPENING_TOGETHER, _OPENING_SECONDS = 2, 0.004
# Left to guess its root, Streamlit tries a deep link first, and logs two failed requests.
# The address is relative, so it holds behind a proxy that strips a prefix too.
_SCRIPT = """<script>
window.tokvizRoot = new URL(".", location.href).pathname;
window.__streamlit = { BACKEND_BASE_URL: new URL(".", location.href).href };
</script>"""


@cache
def _index_page() -> str:
    path = Path(str(distribution("streamlit").locate_file("streamlit/static/index.html")))
    html = path.read_text(encoding="utf-8")
    return html.replace("<title>Streamlit</title>", f"<title>tokviz</title>{_SCRIPT}")


class StreamlitMiddleware:
    def __init__(self, app: ASGIApp, base_path: str) -> None:
        self._app = app
        self._page_paths = {f"{base_path}/{name}" for name in ("", *NAMES)}
        self._opening = asyncio.Semaphore(_OPENING_TOGETHER)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, answer = scope.get("path", ""), self._app
        if any(route in path for route in _UNUSED_ROUTES):
            answer = WebSocketClose(1008) if scope["type"] == "websocket" else Response(None, 404)
        elif scope.get("method") == "GET" and path in self._page_paths:
            answer = HTMLResponse(_index_page(), headers={"Cache-Control": "no-cache"})
        elif path.endswith("/_stcore/stream"):
            async with self._opening:
                await asyncio.sleep(_OPENING_SECONDS)
        await answer(scope, receive, send)
