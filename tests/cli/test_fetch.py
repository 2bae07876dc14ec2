import shlex
import sys
from unittest import mock

import pytest

from tests.checkpoints import model_files, serve
from tests.support import fetched, tokviz, toy_tokenizer_json
from tokviz.cli.fetch import command_lines
from tokviz.cli.main import main
from tokviz.models import weights
from tokviz.runtime import terminal
from tokviz.tokenizers import catalogue

FILES = [
    file
    for entry in catalogue.listed()
    for file in (*entry.files, entry.chat_file)
    if file and file.sha256
]


@pytest.fixture(scope="module")
def contents():
    """By the mirror's path. A module's fixture is set up before the machine is emptied."""
    return {
        f"/{file.repo}/resolve/{file.revision}/{file.name}"
        if file.repo
        else f"/{file.name}": fetched(file).read_bytes()
        for file in FILES
    }


def test_a_second_fetch_completes_an_interrupted_one(contents, mirror, tmp_path):
    kit, ranks = tmp_path / "a stick", contents["/o200k_base.tiktoken"]
    own = {"tokenizer.json": toy_tokenizer_json(), "chat_template.jinja": b"ab"}
    mirror.files = {**contents, **{f"/me/chat/resolve/main/{n}": c for n, c in own.items()}}
    mirror.files["/o200k_base.tiktoken"] = (200, {"Content-Length": str(len(ranks))}, ranks[:999])
    first = tokviz("fetch", kit, "--model", "me/chat")
    assert (first.returncode, b"FAILED  o200k_base" in first.stderr) == (1, True)
    assert not (kit / "o200k_base.tiktoken").exists()

    (leftover := kit / ".p50k_base.tiktoken.0a1b2c3d.part").write_bytes(b"half")
    (kit / "p50k_base.tiktoken").write_bytes(b"damaged on the stick")
    mirror.files["/o200k_base.tiktoken"] = ranks
    mirror.requests.clear()
    elsewhere = {"TOKVIZ_CACHE_DIR": str(tmp_path / "another cache")}
    assert tokviz("fetch", kit, "--model", "me/chat", **elsewhere).returncode == 0
    asked = {path for path, _ in mirror.requests}
    assert asked == {"/o200k_base.tiktoken", "/p50k_base.tiktoken"}
    assert all(file.is_intact(kit / file.relative_path) for file in FILES)
    assert not leftover.exists()

    offline = {"TOKVIZ_DATA_DIR": str(kit), "TOKVIZ_CACHE_DIR": str(tmp_path / "empty")}
    request = b'[{"role": "user", "content": ""}]'
    assert (
        b"1 token " in tokviz("chat", "--offline", "-t", "me/chat", stdin=request, **offline).stdout
    )


@pytest.fixture
def fetch(mirror, tmp_path, monkeypatch, capsys):
    """Fetches owner/toy alone, and gives the exit status and all that is printed."""
    monkeypatch.setattr(catalogue, "listed", list)
    monkeypatch.setattr(weights, "BUILT_IN", ())
    monkeypatch.setattr(terminal, "mute_native_libraries", lambda: None)
    mirror.files["/owner/toy/resolve/main/tokenizer.json"] = toy_tokenizer_json()

    def run(*flags):
        status = main(["fetch", str(tmp_path / "kit"), "--model", "owner/toy", *flags])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("config", [(404, {}, b""), b"{}"])
def test_a_template_is_ready_only_once_it_has_come(fetch, mirror, config):
    mirror.files["/owner/toy/resolve/main/tokenizer_config.json"] = config
    for _ in range(2):
        status, printed = fetch()
        assert (status, "ready  owner/toy\n" in printed) == (0, True)
        assert "left out  owner/toy's chat template" in printed
        assert "missing offline: owner/toy's chat template" in printed
    mirror.files["/owner/toy/resolve/main/chat_template.jinja"] = b"ab"
    assert "ready  owner/toy's chat template" in fetch()[1]


def test_a_template_that_the_server_fails_to_send_is_a_failure(fetch, mirror):
    mirror.files["/owner/toy/resolve/main/tokenizer_config.json"] = (500, {}, b"")
    status, printed = fetch()
    assert (status, "FAILED  owner/toy's chat template" in printed) == (1, True)


@pytest.mark.parametrize(
    "name", ["tokenizer.json", "tokenizer_config.json", "embeddings.safetensors"]
)
def test_a_file_that_was_cut_short_in_the_folder_is_fetched_again(fetch, mirror, tmp_path, name):
    serve(mirror, model_files())
    mirror.files["/owner/toy/resolve/main/tokenizer_config.json"] = b'{"chat_template": "ab"}'
    assert fetch("--embeddings")[0] == 0
    whole = (path := tmp_path / "kit" / "hub" / "owner" / "toy" / name).read_bytes()
    path.write_bytes(whole[:-9])
    assert (fetch("--embeddings")[0], path.read_bytes()) == (0, whole)


def test_login_pages_in_an_older_folder_are_replaced_or_removed(fetch, mirror, tmp_path):
    (folder := tmp_path / "kit" / "hub" / "owner" / "toy").mkdir(parents=True)
    for name in ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja"):
        (folder / name).write_bytes(b"<html>Sign in</html>")
    mirror.files["/owner/toy/resolve/main/tokenizer_config.json"] = b'{"chat_template": "ab"}'
    assert fetch()[0] == 0
    assert not any(b"Sign in" in path.read_bytes() for path in folder.iterdir())


def test_a_damaged_copy_of_flores_is_neither_ready_nor_replaced(fetch, tmp_path):
    (tmp_path / "kit").mkdir()
    (copy := tmp_path / "kit" / "flores200_dataset.tar.gz").write_bytes(b"half")
    status, printed = fetch("--flores")
    assert (status, "FAILED  FLORES-200" in printed, copy.read_bytes()) == (1, True, b"half")


def test_the_printed_line_uses_the_folder(fetch, mirror, tmp_path):
    _, *flags = shlex.split(fetch()[1].partition("run:\n")[2].splitlines()[0])
    empty = str(tmp_path / "empty")
    done = tokviz(*flags, "encode", "-t", "owner/toy", stdin=b"abc", TOKVIZ_CACHE_DIR=empty)
    assert b"1 token " in done.stdout


@pytest.mark.parametrize(
    ("folder", "endings"),
    [
        (r"E:\kit", [r"E:\kit"]),
        (r"C:\Ann's kit (2)", ['''"C:\\Ann's kit (2)"''']),
        ("a$b", ['"a$b"', '"a`$b"']),
    ],
)
def test_the_printed_line_on_windows(folder, endings):
    with mock.patch.object(sys, "platform", "win32"):
        lines = command_lines("--data-dir", folder)
    assert lines[::2] == [f"tokviz --data-dir {ending}" for ending in endings]
