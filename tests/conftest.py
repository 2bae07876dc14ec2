import json
import math
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from devtools.harness import running_server
from tests.sessions import services
from tests.support import REPOSITORY, SHARED, hub_headers

_DATA_DIR = Path(os.environ.get("TOKVIZ_DATA_DIR") or SHARED / "data").resolve()
if _DATA_DIR.is_dir():
    os.environ["TOKVIZ_DATA_DIR"] = str(_DATA_DIR)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TOKVIZ_TEST_EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


# These load the whole catalogue, which one process then does for all of them.
_WITH_EVERY_TOKENIZER = ("algorithms", "features", "models", "render", "tokenizers")
# A file's size stands for its time, but these take far longer than theirs would say.
_LONG_FILES = ("test_every_page", "test_vocabulary", "test_classroom", "test_covered_answers")


def _folder(item):
    return item.path.relative_to(REPOSITORY / "tests").parts[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Long groups go first, so that processes end together."""

    def place(item):
        if _folder(item) in _WITH_EVERY_TOKENIZER:
            return 0, 0, item.path
        size = math.inf if item.path.stem in _LONG_FILES else item.path.stat().st_size
        # Browser tests must be last, since Playwright's event loop would block `asyncio.run`.
        return 2 if _folder(item) == "browser" else 1, -size, item.path

    items.sort(key=place)
    for item in items:
        is_shared = _folder(item) in _WITH_EVERY_TOKENIZER
        item.add_marker(pytest.mark.xdist_group("catalogue" if is_shared else item.path.stem))


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch") and find_spec("torch") is None:
        pytest.skip("the `verify` extra is not installed")
    if item.get_closest_marker("oldest_python") and sys.version_info >= (3, 12):
        pytest.skip("this is not Python 3.11")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TOKVIZ_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    """No test reads or replaces the user's host key."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKVIZ_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        patch.delenv("TOKVIZ_HOST_KEY", raising=False)
        yield


@pytest.fixture(scope="session")
def server():
    with running_server() as running:
        yield running
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def empty_machine(tmp_path, monkeypatch):
    """No data folder and empty caches. Gives the cache folder."""
    for name in ("TOKVIZ_DATA_DIR", "TOKVIZ_OFFLINE", "HF_HUB_OFFLINE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TOKVIZ_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub-client"))
    # A warm worker would keep the variables that it was started with.
    services().jobs.close()
    yield tmp_path / "cache"
    services().jobs.close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.files.get(self.path, (404, {}, b""))
        if callable(answer):
            answer(self)
        elif isinstance(answer, bytes):
            self.answer(200, hub_headers(answer), answer)
        else:
            self.answer(*answer)

    def do_HEAD(self):
        self.do_GET()

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(empty_machine, monkeypatch):
    """A loopback server in place of OpenAI and the Hub.

    `files` maps a path to bytes, which get the Hub's headers, to `(status, headers, body)`, or to
    a function of the handler.
    """
    monkeypatch.setattr("tokviz.files.download.FIRST_WAIT_SECONDS", 0.01)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as fake:
        fake.files, fake.requests = {}, []
        fake.url = f"http://127.0.0.1:{fake.server_port}"
        monkeypatch.setenv("TOKVIZ_MIRROR", fake.url)
        monkeypatch.setenv("HF_ENDPOINT", fake.url)
        threading.Thread(target=fake.serve_forever, args=(0.01,), daemon=True).start()
        yield fake
        fake.shutdown()


@pytest.fixture
def newer_prices(mirror):
    from genai_prices.data_units import unit_data

    model = {"id": "gpt-4o", "match": {"starts_with": "gpt-4"}, "prices": {"input_mtok": 7}}
    provider = {"id": "openai", "name": "OpenAI", "api_pattern": "x", "models": [model]}
    mirror.files["/prices"] = json.dumps({"units": unit_data, "providers": [provider]}).encode()
    return mirror
