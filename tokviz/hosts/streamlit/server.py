"""The server around the pages: routes, start-up and shut-down."""

import asyncio
import logging
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from tokviz.features.lessons.library import library
from tokviz.files import settings
from tokviz.hosts.streamlit.middleware import StreamlitMiddleware
from tokviz.hosts.web.isolation import IsolationMiddleware
from tokviz.hosts.web.preloading import preload_default, preload_for_guests
from tokviz.hosts.web.routes import build_routes
from tokviz.runtime.guests import AccessMiddleware
from tokviz.runtime.hosting import HostingConfig, say, warn
from tokviz.runtime.session import Services

# These threads split larger edits. They share the GIL with the event loop, so they are few.
_KEY_THREADS = 4
# How long a computing thread may keep the GIL from a keystroke. Python's own is five times that.
_SWITCH_SECONDS = 0.001


def base_path() -> str:
    """`server.baseUrlPath`, as "" or "/like/this"."""
    return ("/" + str(st.get_option("server.baseUrlPath")).strip("/")).rstrip("/")


def _binding() -> tuple[str, int]:
    return st.get_option("server.address") or "", st.get_option("server.port")


def server_options() -> dict[str, Any]:
    """The arguments of `st.App`. app.py must make that call itself for Streamlit to find it."""
    services, hosting = Services(), HostingConfig(_binding, base_path())
    preloads: list[asyncio.Task[None]] = []

    def admit_guests(port: int | None = None) -> None:
        hosting.announce(port)
        preloads.append(asyncio.create_task(preload_for_guests(services.tokenizers)))

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_KEY_THREADS))
        sys.setswitchinterval(_SWITCH_SECONDS)
        # A link holds a visitor's text, and the host link its key.
        logging.getLogger("uvicorn.access").disabled = True
        preloads.append(asyncio.create_task(preload_default(services.tokenizers)))
        for problem in filter(None, [settings.data_dir_problem(), *library().problems]):
            warn(problem)
        if hosting.is_planned:
            admit_guests()
        _greet(hosting)
        yield
        for task in preloads:
            task.cancel()
        services.jobs.close()

    return {
        "routes": build_routes(services, hosting),
        "lifespan": lifespan,
        "middleware": [
            Middleware(AccessMiddleware, hosting, admit_guests),
            Middleware(IsolationMiddleware),
            Middleware(StreamlitMiddleware, hosting.base_path),
        ],
    }


def _greet(hosting: HostingConfig) -> None:
    """Streamlit's own greeting can look up the public IP, and st.App opens no browser."""
    say(f"tokviz is at {hosting.own_url()} (Ctrl+C stops it)")
    if not st.get_option("server.headless"):
        url = hosting.host_url() if hosting.is_planned else hosting.own_url()
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
