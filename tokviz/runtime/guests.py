"""Every request passes here first: its origin is checked, and its sender is the host or a guest."""

import hashlib
import secrets
from collections.abc import Callable
from functools import cached_property
from urllib.parse import urlencode, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tokviz.files import guests, settings
from tokviz.runtime.hosting import HostingConfig, is_loopback

_FORWARDED = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")
_COOKIE_SECONDS = 30 * 24 * 3600


def _hostname(authority: str) -> str | None:
    try:
        return urlsplit(f"//{authority}").hostname
    except ValueError:
        return None


def _is_same_origin(connection: HTTPConnection) -> bool:
    headers = connection.headers
    if (origin := headers.get("origin")) is None:
        return True
    forwarded = headers.get("x-forwarded-host", "").partition(",")[0].strip()
    ours = {headers.get("host"), forwarded, urlsplit(settings.public_url() or "").netloc} - {""}
    # No page can set Sec-Fetch-Site, and a proxy does not change it.
    return headers.get("sec-fetch-site") == "same-origin" or origin.partition("://")[2] in ours


def _is_from_this_computer(connection: HTTPConnection) -> bool:
    """A loopback request under a foreign host name comes from a proxy or a rebinding attack."""
    client, headers = connection.client, connection.headers
    is_forwarded = any(name.startswith(_FORWARDED) for name in headers)
    is_local = client is not None and is_loopback(client.host)
    return is_local and is_loopback(_hostname(headers.get("host", ""))) and not is_forwarded


class AccessMiddleware:
    def __init__(
        self, app: ASGIApp, hosting: HostingConfig, on_first_guest: Callable[[int | None], None]
    ) -> None:
        self._app = app
        self._hosting = hosting
        self._on_first_guest = on_first_guest

    @cached_property
    def _cookie(self) -> str:
        """Cookies ignore ports, so two servers with different keys need a name each."""
        return "tokviz_host_" + hashlib.sha256(self._hosting.host_key.encode()).hexdigest()[:8]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        if answer := self._own_answer(connection):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await answer(scope, receive, send)
        is_private = not self._hosting.is_open and _is_from_this_computer(connection)
        if not is_private and not self._hosting.is_announced:
            self._on_first_guest((scope.get("server") or (None, None))[1])
        is_host = is_private or self._is_key(connection.cookies.get(self._cookie, ""))
        mark = guests.serving.set(not is_host)
        try:
            await self._app(scope, receive, send)
        finally:
            guests.serving.reset(mark)

    def _is_key(self, given: str) -> bool:
        return secrets.compare_digest(
            given.encode(errors="replace"), self._hosting.host_key.encode()
        )

    def _own_answer(self, connection: HTTPConnection) -> Response | None:
        # This comes before Streamlit, which would look up our public address to judge an origin.
        if not _is_same_origin(connection):
            return JSONResponse({"error": "Requests from other sites are refused."}, 403)
        if (key := connection.query_params.get("host")) is None:
            return None
        if not self._is_key(key):
            return Response("This host link is not the server's. Use the one that it printed.", 403)
        # The key leaves the address bar before anyone projects it. A proxy needs a relative path.
        rest = urlencode(
            [pair for pair in connection.query_params.multi_items() if pair[0] != "host"]
        )
        page = connection.scope["path"].rpartition("/")[2]
        answer = RedirectResponse(f"./{page}?{rest}" if rest else f"./{page}", 303)
        is_secure = connection.scope["scheme"] == "https"
        answer.set_cookie(self._cookie, key, _COOKIE_SECONDS, httponly=True, secure=is_secure)
        return answer
