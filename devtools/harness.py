"""A real server on loopback, and a real Chromium to drive it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, BrowserContext, Page, ViewportSize, sync_playwright

VIEWPORT = ViewportSize(width=1366, height=768)
TOKVIZ = (sys.executable, "-m", "tokviz", "--no-browser", "--port")

_START_SECONDS = 60
_QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_server(
    command: Sequence[str] = TOKVIZ,
    *,
    port: int | None = None,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Iterator[Server]:
    """Run `command` with a port number after it, until the block ends."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "server.log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*command, str(port)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # The host key goes in a folder of its own, not in the user's.
                env={**os.environ, "TOKVIZ_STATE_DIR": folder, **(env or {})},
                cwd=cwd,
            )
        try:
            deadline = time.monotonic() + _START_SECONDS
            # The greeting comes a moment before the server listens.
            while b"tokviz is at" not in log.read_bytes() or not _is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.02)
            yield Server(port, process.pid, log)
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


def find_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return os.environ.get("TOKVIZ_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def running_chromium(flags: Sequence[str] = ()) -> Iterator[Browser]:
    path = find_chromium()
    if path is None:
        raise SystemExit("Chromium is needed: put it on PATH, or set TOKVIZ_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET_CHROMIUM, *flags])
        yield browser
        browser.close()


def open_profile(browser: Browser, folder: Path, flags: Sequence[str] = ()) -> BrowserContext:
    """With a cache on disk, as people's browsers have. A private context keeps no compiled code."""
    return browser.browser_type.launch_persistent_context(
        folder, executable_path=find_chromium(), args=[*_QUIET_CHROMIUM, *flags], viewport=VIEWPORT
    )


@contextmanager
def page_with_profile(browser: Browser) -> Iterator[Page]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        context = open_profile(browser, Path(folder))
        yield context.new_page()
        context.close()


def settle(page: Page) -> None:
    """Wait until the page shows the answer for its current input."""
    page.wait_for_function(
        "document.querySelector('[data-ref=results]')?.ariaBusy === 'false'", timeout=90_000
    )
