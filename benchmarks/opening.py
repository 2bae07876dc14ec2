"""From an address to a page's first chart or table."""

import time
from statistics import median

from playwright.sync_api import Browser

from benchmarks.report import report
from devtools.harness import page_with_profile, running_server, settle

_PATHS = (
    "languages",
    "numbers",
    "numbers?view=map",
    "glitch",
    "glitch?view=indicator",
    "chat",
    "chunks",
    "vocabulary",
    "lessons",
)
# Chromium keeps a script's compiled code from its third visit.
_WARMING, _TIMED = 3, 7


def run(browser: Browser) -> None:
    print("Opening a page in a new process (median)")
    with running_server() as server, page_with_profile(browser) as page:
        for path in _PATHS:
            laps = []
            for _ in range(_WARMING + _TIMED):
                page.goto("about:blank")
                time.sleep(0.5)
                began = time.perf_counter()
                page.goto(f"{server.url}/{path}", wait_until="commit")
                settle(page)
                laps.append(time.perf_counter() - began)
                time.sleep(1)  # For it to write that code.
            warm = median(laps[_WARMING:])
            report(
                f"/{path}", f"{warm:.2f} s; the first time {laps[0]:.2f}", "1.5 s", met=warm <= 1.5
            )
