import threading
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from devtools.harness import VIEWPORT, find_chromium, open_profile, running_chromium
from tests.browser.compare_page import ComparePage
from tests.browser.explore_page import ExplorePage
from tests.browser.panel_page import PanelPage
from tests.support import need

LOOPBACK = ("127.0.0.1", "classroom.localhost")

expect.set_options(timeout=30_000)


# Not for the whole run: Playwright keeps an event loop going, which would block `asyncio.run`.
@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        pytest.skip("Chromium is not on PATH, and TOKVIZ_CHROMIUM is not set")
    with running_chromium() as running:
        yield running


@pytest.fixture(scope="module")
def profile(browser, tmp_path_factory):
    """Its cache outlasts a test, which halves the time that a page takes to open."""
    context = open_profile(browser, tmp_path_factory.getbasetemp() / "profile")
    yield context
    context.close()


@pytest.fixture
def new_tab(browser, profile):
    """Tabs that share no state. A script error or a request to another host fails the test."""
    opened, problems = [], []

    def note(error):
        problems.append(error)

    def watch(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname not in LOOPBACK:
            problems.append(request.url)

    def open_tab(kind=ExplorePage, **options):
        context = browser.new_context(**{"viewport": VIEWPORT, **options}) if options else profile
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = context.new_page()
        opened.append(context if options else page)
        page.on("request", watch)
        page.on("pageerror", note)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        return kind(page)

    yield open_tab
    for each in opened:
        if each in profile.pages and each.url.startswith("http"):
            # The browser keeps a user's own tokenizers for all of its tabs.
            place = {"origin": "://".join(urlsplit(each.url)[:2]), "storageTypes": "indexeddb"}
            profile.new_cdp_session(each).send("Storage.clearDataForOrigin", place)
        each.close()
    profile.clear_cookies()
    assert problems == []


@pytest.fixture
def slow_ranks():
    """A mirror's answer for o200k_base that stops after 2 MB, and the event that lets it go on."""
    ranks, carry_on = need("o200k_base").read_bytes(), threading.Event()

    def in_two_halves(handler):
        handler.answer(200, {"Content-Length": str(len(ranks))}, ranks[:2_000_000])
        carry_on.wait(60)
        handler.wfile.write(ranks[2_000_000:])

    return in_two_halves, carry_on


@pytest.fixture
def explore(new_tab, server):
    return lambda **query: new_tab().visit(server.url, **query)


@pytest.fixture
def compare(new_tab, server):
    return lambda **query: new_tab(ComparePage).visit(server.url, **query)


@pytest.fixture
def visit(new_tab, server):
    def open_page(path, **query):
        app = new_tab(PanelPage).follow(f"{server.url}/{path}?{urlencode(query, doseq=True)}")
        app.finding = app.finding.first
        return app

    return open_page
