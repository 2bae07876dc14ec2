"""`make screenshots`: the README's pictures, taken from the running app."""

from pathlib import Path

from devtools.harness import VIEWPORT, running_chromium, running_server, settle

_FOLDER = Path(__file__).resolve().parent.parent / "docs" / "images"

with running_server() as server, running_chromium() as browser:
    for scheme in ("light", "dark"):
        page = browser.new_page(viewport=VIEWPORT, color_scheme=scheme)
        page.goto(server.url)
        settle(page)
        page.get_by_test_id("main-view").get_by_text("ounce").hover()
        page.get_by_test_id("inspector").get_by_text("Span").wait_for()
        page.screenshot(path=_FOLDER / f"explore-{scheme}.png")
