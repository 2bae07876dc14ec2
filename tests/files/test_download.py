import base64
import hashlib
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from huggingface_hub import close_session, constants

from tests.support import hub_headers, tokviz, toy_tokenizer_json
from tokviz import TokenizerError
from tokviz.files import chat_settings, download, guests
from tokviz.files.download import no_progress
from tokviz.files.remote import OfflineError, RemoteFile
from tokviz.tokenizers.loading import load_named

TOY = "/me/toy/resolve/main/"
CONTENT = b"word\n" * 60_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
LOGIN_PAGE = b"\n<!DOCTYPE html><title>Sign in to the network</title>"
ON_HUB = RemoteFile("vocab.txt", repo="me/toy")
FILES = {
    "hub": ON_HUB,
    "pinned-hub": replace(ON_HUB, sha256=SHA256),
    "url": RemoteFile("vocab.txt", url="https://example.invalid/vocab.txt"),
    "pinned-url": RemoteFile("vocab.txt", url="https://example.invalid/vocab.txt", sha256=SHA256),
}
every_file = pytest.mark.parametrize("file", FILES.values(), ids=FILES)
both_libraries = pytest.mark.parametrize("file", [ON_HUB, FILES["pinned-url"]], ids=["hub", "url"])
every_route = pytest.mark.parametrize("route", ["hub", "pinned-url", "range"])


@pytest.fixture(autouse=True)
def fresh_hub_session():
    """A session reads the proxy variables when it is made."""
    close_session()
    yield
    close_session()


def path_of(file):
    return TOY + file.name if file.repo else f"/{file.name}"


def send_content(handler):
    if handler.headers["Range"]:
        whole = f"bytes 0-{len(CONTENT) - 1}/{len(CONTENT)}"
        handler.answer(206, {"Content-Range": whole}, CONTENT)
    else:
        handler.answer(200, hub_headers(CONTENT), CONTENT)


def serve(mirror, answer):
    mirror.files |= dict.fromkeys(map(path_of, FILES.values()), answer)


def read(route):
    if route == "range":
        return b"".join(piece for piece, _ in ON_HUB.read_range(0, len(CONTENT)))
    return FILES[route].fetch(no_progress).read_bytes()


def credentials(mirror):
    return {headers["Authorization"] for _, headers in mirror.requests}


@contextmanager
def visitor(is_guest):
    mark = guests.serving.set(is_guest)
    try:
        yield
    finally:
        guests.serving.reset(mark)


def login_page(handler):
    handler.answer(200, {"Content-Type": "text/html"}, LOGIN_PAGE)


def login_page_after_the_first_request(handler):
    if handler.command == "HEAD":
        send_content(handler)
    else:
        login_page(handler)


@every_file
@pytest.mark.parametrize("answer", [login_page, login_page_after_the_first_request, LOGIN_PAGE])
def test_a_login_page_is_never_kept(file, answer, mirror, empty_machine):
    serve(mirror, answer)
    with pytest.raises(TokenizerError, match="login page"):
        file.fetch(no_progress)
    assert list(empty_machine.parent.rglob("*")) == []
    serve(mirror, CONTENT)
    assert file.fetch(no_progress).read_bytes() == CONTENT


def test_a_login_page_is_not_taken_for_a_range(mirror):
    serve(mirror, login_page)
    with pytest.raises(TokenizerError, match="login page"):
        read("range")


@pytest.mark.parametrize("page", [LOGIN_PAGE, b"Please sign in", b""])
def test_a_login_page_from_an_older_cache_is_replaced(page, mirror, empty_machine):
    (folder := empty_machine / "hub" / "me" / "toy").mkdir(parents=True)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).write_bytes(page)
    (folder / "chat_template.jinja").write_bytes(LOGIN_PAGE)
    (folder / "chat_files.asked").touch()
    config = RemoteFile(chat_settings.CONFIG, repo="me/toy")
    mirror.files = {TOY + name: login_page for name in ("tokenizer.json", config.name)}
    with pytest.raises(TokenizerError, match="login page"):
        chat_settings.on_the_hub(config)

    mirror.files[TOY + "tokenizer.json"] = toy_tokenizer_json()
    mirror.files[TOY + config.name] = b'{"chat_template": "ab"}'
    for _ in range(2):
        mirror.requests.clear()
        assert load_named("me/toy").vocab_size == 5
        assert chat_settings.on_the_hub(config).templates == {"default": "ab"}
    assert mirror.requests == []


@pytest.mark.parametrize("opening", [b"<s>", b"<pad>\n", b"<|im_start|>", b"<header>", b"\n\x0e"])
def test_a_file_that_begins_with_a_token_is_no_login_page(opening, mirror):
    serve(mirror, opening)
    assert read("hub") == opening


@every_route
def test_a_relative_redirect_is_followed(route, mirror):
    serve(mirror, (307, {"Location": "/api/resolve-cache/vocab.txt?etag=1"}, b"Redirecting"))
    mirror.files["/api/resolve-cache/vocab.txt?etag=1"] = send_content
    assert read(route) == CONTENT


@every_route
@pytest.mark.parametrize("statuses", [[429, 500, 503], [200, 502]], ids=["at-once", "at-the-body"])
def test_a_busy_server_is_asked_again(route, statuses, mirror):
    waiting = [status for status in statuses if status != 200 or route == "hub"]

    def answer(handler):
        if waiting and (status := waiting.pop(0)) != 200:
            handler.answer(status, {}, b"")
        else:
            send_content(handler)

    serve(mirror, answer)
    assert (read(route), waiting) == (CONTENT, [])


@every_route
@pytest.mark.parametrize(("status", "requests"), [(503, 4), (404, 1)])
def test_only_a_busy_server_is_asked_again_and_not_for_ever(route, status, requests, mirror):
    serve(mirror, (status, {}, b""))
    with pytest.raises(TokenizerError, match=f"answered {status} for vocab.txt"):
        read(route)
    assert len(mirror.requests) == requests


@every_route
@pytest.mark.parametrize("is_guest", [False, True])
@pytest.mark.parametrize("token", ["", "hf_example"])
def test_netrc_gives_no_credential(route, is_guest, token, mirror, tmp_path, monkeypatch):
    (netrc := tmp_path / ".netrc").write_text("default login ann password secret")
    netrc.chmod(0o600)
    variables = {"HOME": tmp_path, "NETRC": netrc, "HF_TOKEN": token, "TOKVIZ_ALLOW": "me/toy"}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no token"))
    storage = f"http://localhost:{mirror.server_port}/storage"
    serve(mirror, (302, {**hub_headers(CONTENT), "Location": storage}, b""))
    mirror.files["/storage"] = send_content
    with visitor(is_guest):
        assert read(route) == CONTENT
    has_token = token and not is_guest and route != "pinned-url"
    assert {
        (path == "/storage", headers["Authorization"]) for path, headers in mirror.requests
    } == {
        (False, f"Bearer {token}" if has_token else None),
        (True, None),
    }


def test_a_name_that_the_hub_forbids_is_no_repository(mirror):
    with pytest.raises(TokenizerError, match="no such repository"):
        load_named("me/a--b")


def test_a_mirrors_own_password_is_sent_but_never_shown(mirror, monkeypatch):
    monkeypatch.setenv("TOKVIZ_MIRROR", mirror.url.replace("//", "//ann:secret@"))
    with pytest.raises(TokenizerError, match=r"^127\S+ answered 404"):
        read("pinned-url")
    assert credentials(mirror) == {f"Basic {base64.b64encode(b'ann:secret').decode()}"}


@every_route
@pytest.mark.parametrize("is_exempt", [False, True])
def test_the_proxy_variables(route, is_exempt, mirror, monkeypatch):
    monkeypatch.setenv("http_proxy", mirror.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1" if is_exempt else "")
    serve(mirror, send_content)
    # A proxy is asked for the whole address.
    mirror.files |= {mirror.url + path: answer for path, answer in mirror.files.items()}
    assert read(route) == CONTENT
    assert {path.startswith("/") for path, _ in mirror.requests} == {is_exempt}


@every_route
def test_an_unusable_proxy_is_a_message(route, mirror, monkeypatch):
    monkeypatch.setenv("http_proxy", "gopher://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(TokenizerError, match="proxy"):
        read(route)


@pytest.mark.parametrize(("no_token", "sent"), [("", "Bearer hf_saved"), ("1", None)])
def test_the_saved_token_and_the_variable_that_withholds_it(no_token, sent, mirror, tmp_path):
    (tmp_path / "token").write_text("hf_saved")
    mirror.files[TOY + "tokenizer.json"] = toy_tokenizer_json()
    variables = {"HF_HOME": str(tmp_path), "HF_HUB_DISABLE_IMPLICIT_TOKEN": no_token}
    done = tokviz("encode", "-t", "me/toy", stdin=b"abc", **variables)
    assert (done.returncode, done.stderr, credentials(mirror)) == (0, b"", {sent})
    assert {path for path, _ in mirror.requests} == {TOY + "tokenizer.json"}


@pytest.mark.parametrize("variable", ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
def test_the_hubs_offline_mode_leaves_other_downloads_alone(variable, mirror, monkeypatch):
    monkeypatch.setenv(variable, "1")
    serve(mirror, send_content)
    for route in ("hub", "range"):
        with pytest.raises(OfflineError):
            read(route)
    assert (read("pinned-url"), len(mirror.requests)) == (CONTENT, 1)


@every_route
def test_a_silent_server_times_out(route, mirror, monkeypatch):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.1)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.1)
    serve(mirror, lambda handler: time.sleep(0.4))
    with pytest.raises(TokenizerError, match="timed out"):
        read(route)


@every_route
def test_a_server_that_is_not_there(route, mirror):
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(TokenizerError, match="cannot be reached; this computer may be offline"):
        read(route)


@both_libraries
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_TOKENIZER_BYTES", 100_000, "over the .* limit"), ("TOTAL_SECONDS", -1, "timed out")],
)
def test_the_limits(file, limit, value, message, mirror, monkeypatch):
    monkeypatch.setattr(download, limit, value)
    serve(mirror, CONTENT)
    with pytest.raises(TokenizerError, match=message):
        file.fetch(no_progress)
    assert file.copies() == []


@both_libraries
def test_progress_comes_in_steps_and_can_stop_the_download(file, mirror):
    class StoppedError(Exception):
        pass

    def stop_midway(name, done, total):
        if 0 < done < total:
            raise StoppedError

    serve(mirror, CONTENT)
    with pytest.raises(StoppedError):
        file.fetch(stop_midway)
    assert file.copies() == []
    reports = []
    file.fetch(lambda *report: reports.append(report))
    size = len(CONTENT)
    assert (reports[0], reports[-1]) == (("vocab.txt", 0, size), ("vocab.txt", size, size))


def test_a_run_that_downloads_nothing_imports_no_download_library():
    script = (
        "import sys, tokviz, tokviz.cli.fetch; tokviz.load('cl100k_base');"
        "print({'huggingface_hub', 'httpx2', 'pooch', 'requests'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
