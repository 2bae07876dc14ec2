"""Streamlit's own page, told where the app's root is.

Left to guess, it tries a deep link as the root first, and logs two failed requests.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tokviz.features.lessons.links import PAGES
from tokviz.runtime.hosting import base_path

# Its assets are relative to this same address, so it holds behind a proxy that strips a prefix too.
_SCRIPT = """<script>
window.tokvizRoot = new URL(".", location.href).pathname;
window.__streamlit = { BACKEND_BASE_URL: new URL(".", location.href).href };
</script>"""


@cache
def _page() -> str:
    path = Path(str(distribution("streamlit").locate_file("streamlit/static/index.html")))
    html = path.read_text(encoding="utf-8")
    return html.replace("<title>Streamlit</title>", f"<title>tokviz</title>{_SCRIPT}")


class IndexPageMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._paths = {f"{base_path()}/{name}" for name in ("", "lessons", *PAGES)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = (
            scope["type"] == "http" and scope["method"] == "GET" and scope["path"] in self._paths
        )
        answer = (
            HTMLResponse(_page(), headers={"Cache-Control": "no-cache"}) if is_page else self._app
        )
        await answer(scope, receive, send)
