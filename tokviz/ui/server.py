"""The server around the pages: routes, start-up and shut-down."""

import asyncio
import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from tokviz.errors import TokvizError
from tokviz.tokenizers.catalogue import DEFAULT
from tokviz.ui.isolation import Isolation
from tokviz.ui.routes import base_path, build_routes
from tokviz.ui.workshop import Workshop

# Most of them only wait, for a download or a worker. With Python's six, typing would wait too.
_THREADS = 64


def server_options() -> dict[str, Any]:
    """The arguments of `st.App`. app.py must make that call itself for Streamlit to find it."""
    workshop = Workshop()

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        preload = asyncio.create_task(_preload(workshop))
        _announce()
        yield
        preload.cancel()
        workshop.jobs.close()
        workshop.domains.trainers.close()

    return {
        "routes": build_routes(workshop),
        "lifespan": lifespan,
        "middleware": [Middleware(Isolation)],
    }


async def _preload(workshop: Workshop) -> None:
    with suppress(TokvizError):  # The page will say why.
        await workshop.shelf.get(DEFAULT)
    # Or each full collection would walk all that was imported, and hold up a keystroke for 0.1 s.
    gc.freeze()


def _announce() -> None:
    """Streamlit's own greeting can look up the public IP, and st.App opens no browser."""
    host = str(st.get_option("server.address") or "localhost")
    host = {"0.0.0.0": "localhost", "::": "localhost"}.get(
        host, f"[{host}]" if ":" in host else host
    )
    url = f"http://{host}:{st.get_option('server.port')}{base_path() or '/'}"
    print(f"tokviz is at {url} (Ctrl+C stops it)", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
