"""`make screenshots`: the README's pictures, taken from the running app."""

from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page

from devtools.harness import VIEWPORT, running_chromium, running_server, settle

_FOLDER = Path(__file__).resolve().parent.parent / "docs" / "images"


def _open(browser: Browser, url: str, scheme: Literal["light", "dark"] = "light") -> Page:
    page = browser.new_page(viewport=VIEWPORT, color_scheme=scheme)
    page.goto(url)
    settle(page)
    return page


with running_server() as server, running_chromium() as browser:
    for scheme in ("light", "dark"):
        page = _open(browser, server.url, scheme)
        page.get_by_test_id("main-view").get_by_text("ounce").hover()
        page.get_by_test_id("inspector").get_by_text("Span").wait_for()
        page.screenshot(path=_FOLDER / f"explore-{scheme}.png")

    page = _open(browser, f"{server.url}/compare")
    page.get_by_text("MB/s").first.wait_for()
    page.screenshot(path=_FOLDER / "compare-light.png")

    page = _open(browser, f"{server.url}/?why=word")
    page.get_by_text("merging stops").wait_for()
    page.screenshot(path=_FOLDER / "why-light.png")

    page = _open(browser, f"{server.url}/train?step=6&beat=1")
    page.screenshot(path=_FOLDER / "train-light.png", animations="disabled")

    for path in (
        "languages",
        "numbers",
        "glitch?view=indicator",
        "chat",
        "chunks",
        "vocabulary?view=makeup",
    ):
        page = _open(browser, f"{server.url}/{path}")
        page.screenshot(path=_FOLDER / f"{path.partition('?')[0]}-light.png")

    page = _open(browser, f"{server.url}/lessons?lesson=bpe&step=2")
    page.get_by_role("button", name="Reveal").click()
    page.frame_locator("iframe").get_by_text("is joining").wait_for()
    page.screenshot(path=_FOLDER / "lessons-light.png", animations="disabled")
