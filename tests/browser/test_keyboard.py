"""Keys in presenter mode. The test of every page walks it by keyboard."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import REPOSITORY


@pytest.mark.parametrize("path", ["train", "?why=word&text=unbelievably"])
def test_space_plays_after_present(new_tab, server, path):
    app = new_tab().follow(f"{server.url}/{path}")
    for button in ("Present", "Present the step before"):
        app.click(button)
        app.page.keyboard.press("Space")
        expect(app.page.get_by_role("button", name="Pause")).to_be_visible()
        expect(app.page.get_by_test_id("stHeader")).to_be_hidden()


def test_no_handler_returns_false_and_so_cancels_its_event():
    returning = re.compile(r"\.on[a-z]+ = \([^)]*\) =>\s*[^\s{][^;{]*(&&|\|\||= false)")
    scripts = list((REPOSITORY / "assets").rglob("*.js"))
    assert scripts
    assert [
        found[0] for path in scripts for found in returning.finditer(path.read_text("utf-8"))
    ] == []
