"""From a fetched folder, offline, with an empty cache, on a server that has just started."""

import pytest
from playwright.sync_api import expect

from devtools.harness import TOKVIZ, running_server, settle
from tests.browser.keyboard_walk import walk_by_keyboard
from tests.support import REPOSITORY, flores_archive, need, tokviz
from tokviz.features import NAMES

AXE = REPOSITORY / "node_modules" / "axe-core" / "axe.min.js"
PATHS = [
    *("" if name == "explore" else name for name in NAMES),
    "lessons?lesson=wordpiece-unigram&step=2",
    "?why=word",
    "train?corpus=hug&quiz=1",
    "languages?view=bill",
    "chat?tokenizer=smollm2&tokenizer=llama3&view=budget",
    "vocabulary?view=train",
    "vocabulary?view=mix&size=300",
]
# Run in the server and its workers. Any connection that Python opens, but to loopback, is logged.
WATCHER = """
import os, sys
def watch(event, arguments):
    place = arguments[1] if event == "socket.connect" else None
    place = arguments if event == "socket.getaddrinfo" else place
    if isinstance(place, tuple) and place[0] not in ("127.0.0.1", "localhost", "::1", None):
        with open(os.environ["OUTBOUND_LOG"], "a") as log:
            print(place[0], file=log)
        raise OSError("no network")
sys.addaudithook(watch)
"""
SERIOUS = """async () => (await axe.run(".tv-app", { resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].any[0]?.message}`)"""


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classroom")
    flores_archive()
    need("smollm2")
    assert tokviz("fetch", folder / "kit", "--flores").returncode == 0
    (folder / "sitecustomize.py").write_text(WATCHER)
    env = {
        "TOKVIZ_DATA_DIR": str(folder / "kit"),
        "TOKVIZ_CACHE_DIR": str(folder / "cache"),
        "HF_HUB_CACHE": str(folder / "cache"),
        "PYTHONPATH": str(folder),
        "OUTBOUND_LOG": str(folder / "outbound"),
    }
    with running_server([*TOKVIZ[:-1], "--offline", "--port"], env=env) as server:
        yield server
        assert "Traceback" not in server.log.read_text()
    assert not (folder / "outbound").exists()


@pytest.mark.parametrize("path", PATHS)
def test_a_deep_link_opens_cleanly_and_works_by_keyboard(new_tab, classroom, path):
    if not AXE.is_file():
        pytest.skip("axe-core is not installed: run `make check`")
    app, errors = new_tab(), []
    page = app.page
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    app.follow(f"{classroom.url}/{path}")
    expect(
        page.locator(".tv-app [role=alert], .tv-status:visible, .tv-unable:visible")
    ).to_have_count(0)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    assert page.evaluate(SERIOUS) == []
    walk_by_keyboard(page)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(
        "getComputedStyle(document.querySelector('.tv-app')).colorScheme === 'dark'"
    )
    settle(page)
    assert page.evaluate(SERIOUS) == []
    main = page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
    assert errors == []
