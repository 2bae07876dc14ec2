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
from tokviz.hosts.streamlit.shell import IndexPageMiddleware
from tokviz.hosts.web.isolation import IsolationMiddleware
from tokviz.hosts.web.preloading import preload_default, preload_for_a_room
from tokviz.hosts.web.routes import build_routes
from tokviz.runtime.console import say, warn
from tokviz.runtime.guests import AccessMiddleware
from tokviz.runtime.hosting import HostingConfig
from tokviz.runtime.session import Services
from tokviz.ui.workshop import Workshop

_COMPUTING_THREADS = 4
# How long a computing thread may keep the GIL from a keystroke. Python's own is five times that.
_SWITCH_SECONDS = 0.001


def server_options() -> dict[str, Any]:
    """The arguments of `st.App`. app.py must make that call itself for Streamlit to find it."""
    services, room = Services(), HostingConfig()
    workshop = Workshop(services)
    preloads: list[asyncio.Task[None]] = []

    def open_room(port: int | None = None) -> None:
        room.announce(port)
        preloads.append(asyncio.create_task(preload_for_a_room(workshop)))

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_COMPUTING_THREADS))
        sys.setswitchinterval(_SWITCH_SECONDS)
        # A link holds a visitor's text, and the host link its key.
        logging.getLogger("uvicorn.access").disabled = True
        preloads.append(asyncio.create_task(preload_default(workshop)))
        for problem in filter(None, [settings.data_dir_problem(), *library().problems]):
            warn(problem)
        if room.is_planned:
            open_room()
        _greet(room)
        yield
        for task in preloads:
            task.cancel()
        workshop.jobs.close()

    return {
        "routes": build_routes(services, workshop, room),
        "lifespan": lifespan,
        "middleware": [
            Middleware(AccessMiddleware, room, open_room),
            Middleware(IsolationMiddleware),
            Middleware(IndexPageMiddleware),
        ],
    }


def _greet(room: HostingConfig) -> None:
    """Streamlit's own greeting can look up the public IP, and st.App opens no browser."""
    say(f"tokviz is at {room.own_url()} (Ctrl+C stops it)")
    if not st.get_option("server.headless"):
        url = room.host_url() if room.is_planned else room.own_url()
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
