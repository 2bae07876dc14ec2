import threading
from contextlib import ExitStack, suppress
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import Error, expect

from devtools.harness import VIEWPORT, find_chromium, open_profile, running_chromium
from tests.browser.compare_page import ComparePage
from tests.browser.explore_page import ExplorePage
from tests.browser.panel_page import PanelPage
from tests.support import need

LOOPBACK = ("127.0.0.1", "classroom.localhost")
# A test's page is gone before optimizing its code or collecting its garbage early would pay.
FOR_SHORT_VISITS = [
    "--js-flags=--max-opt=1,--no-flush-bytecode,--single-threaded-gc,"
    "--min-semi-space-size=64,--initial-old-space-size=400"
]
# A test of a share link has two tabs open.
SPARE_TABS = 2

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        pytest.skip("Chromium is not on PATH, and TOKVIZ_CHROMIUM is not set")
    with running_chromium(FOR_SHORT_VISITS) as running:
        yield running


@pytest.fixture(scope="session")
def profile(browser, tmp_path_factory):
    """Its cache outlasts a test, which halves the time that a page takes to open."""
    context = open_profile(browser, tmp_path_factory.getbasetemp() / "profile", FOR_SHORT_VISITS)
    yield context
    context.close()


@pytest.fixture(scope="session")
def spare_tabs(profile):
    """A page opens twice as fast in a tab that has shown one, since it keeps its compiled code."""
    return []


def send_to_devtools(page, command, parameters=None):
    """A tab serves many tests, so no connection to it is left open."""
    devtools = page.context.new_cdp_session(page)
    devtools.send(command, parameters)
    devtools.detach()


def clear_tab(page, origin):
    """Leave it as a new tab is, on a blank page that keeps the same process."""
    page.unroute_all()
    page.goto(f"{origin}/_stcore/health")
    page.evaluate("sessionStorage.clear()")
    page.set_viewport_size(VIEWPORT)
    page.emulate_media(media="null", color_scheme="light", reduced_motion="no-preference")
    page.mouse.move(0, 0)
    send_to_devtools(page, "Page.resetNavigationHistory")


@pytest.fixture
def new_tab(browser, profile, spare_tabs):
    """Tabs that share no state. A script error or a request to another host fails the test."""
    problems, origins = [], {}

    def note(error):
        problems.append(error)

    def watch(page, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http"):
            origins[page].add(f"{address.scheme}://{address.netloc}")
            if address.hostname not in LOOPBACK:
                problems.append(request.url)

    def open_tab(kind=ExplorePage, **options):
        context = browser.new_context(**{"viewport": VIEWPORT, **options}) if options else profile
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = spare_tabs.pop() if spare_tabs and not options else context.new_page()
        origins[page] = set()
        listeners = {
            "request": lambda request: watch(page, request),
            "pageerror": note,
            "dialog": lambda dialog: (problems.append(dialog.message), dialog.dismiss()),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            listening.callback(page.remove_listener, event, listener)
        return kind(page)

    with ExitStack() as listening:
        yield open_tab
    for page, visited in origins.items():
        if page.context != profile:
            page.context.close()
        elif not page.is_closed():
            for origin in visited:  # The browser keeps a user's own tokenizers for all of its tabs.
                place = {"origin": origin, "storageTypes": "indexeddb"}
                send_to_devtools(page, "Storage.clearDataForOrigin", place)
            if len(visited) == 1 and len(spare_tabs) < SPARE_TABS:
                with suppress(Error):  # A test's own server has stopped by now.
                    clear_tab(page, *visited)
                    spare_tabs.append(page)
            if page not in spare_tabs:
                page.close()
    profile.clear_cookies()
    assert problems == []


@pytest.fixture
def blank_page(new_tab, server):
    """For tests of a script alone: it can import the server's modules, and opens at once."""
    page = new_tab().page
    page.goto(f"{server.url}/_stcore/health")
    return page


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
