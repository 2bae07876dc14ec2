"""Cross-origin isolation, which a page needs for the shared memory in assets/shared/socket.js."""

from starlette.datastructures import URL, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


class IsolationMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers if _is_secure_context(scope) else send)


def _is_secure_context(scope: Scope) -> bool:
    """Anywhere else, a browser ignores the headers and logs an error."""
    if scope["type"] != "http":
        return False
    return scope["scheme"] == "https" or URL(scope=scope).hostname in _LOCAL_HOSTS
