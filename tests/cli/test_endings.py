"""However a command ends, there is no traceback."""

import errno
import os
import signal
import subprocess
import sys
from unittest import mock

import pytest
from websockets.sync.client import connect

from devtools.harness import TOKVIZ, free_port
from tests.support import tokviz
from tokviz.cli.main import main
from tokviz.files import guests
from tokviz.files.download import no_progress
from tokviz.files.paths import typed_path
from tokviz.files.remote import OfflineError, RemoteFile

# Ctrl-C arrives just as the module that is named first is imported.
INTERRUPTED_AT = """
import runpy, signal, sys
module = sys.argv.pop(1)
sys.addaudithook(
    lambda event, about: event == "import" and about[0] == module
    and signal.raise_signal(signal.SIGINT)
)
runpy.run_module("tokviz", run_name="__main__")
"""


def test_ctrl_c_stops_the_server_quietly():
    port = free_port()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TOKVIZ, str(port)], **pipes) as server:
        try:
            assert b"Ctrl+C stops it" in server.stdout.readline()
            with connect(f"ws://127.0.0.1:{port}/_tokviz/live"):
                server.send_signal(signal.SIGINT)
                assert (server.communicate(timeout=60)[1], server.returncode) == (b"", 130)
        finally:
            server.kill()


@pytest.mark.parametrize("module", ["numpy", "streamlit", "tokviz.hosts.streamlit.server"])
def test_ctrl_c_during_start_up(module):
    command = [sys.executable, "-c", INTERRUPTED_AT, module, "--no-browser"]
    done = subprocess.run(command, capture_output=True, check=False, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("list >/dev/full", 1, "The output is incomplete: No space left on device."),
        ("--help >/dev/full", 1, "The output is incomplete: No space left on device."),
        ("list >&-", 1, "Standard output is closed, so the result has nowhere to go."),
        ("encode <&-", 1, "Standard input is closed. Give a file to read."),
        ("encode -t bytes 2>&-", 0, None),
        ("encode missing.txt 2>/dev/full", 1, None),
    ],
)
def test_a_stream_that_cannot_be_used(command, status, message):
    line = f'PYTHONUNBUFFERED= "$0" -m tokviz {command}'
    done = subprocess.run(
        ["sh", "-c", line, sys.executable], input="a", capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (status, f"tokviz: {message}\n" if message else "")


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_is_no_error_on_any_system(number, capsys):
    with mock.patch.object(sys.stdout, "write", side_effect=OSError(number, os.strerror(number))):
        assert main(["list"]) == 141
    assert capsys.readouterr().err == ""


def test_a_tilde_is_the_home_folder_only_where_it_names_one(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert typed_path("~/a.txt") == tmp_path / "a.txt"
    assert str(typed_path("~no-such-user.json")) == "~no-such-user.json"
    folders = {"TOKVIZ_DATA_DIR": "~no-such-user", "TOKVIZ_CACHE_DIR": "~no-such-user"}
    assert tokviz("list", **folders).returncode == 0


@pytest.mark.parametrize("command", [["encode", "-t", "gpt2"], ["glitch", "me/model"], ["list"]])
def test_a_missing_data_folder_is_named(command, empty_machine, tmp_path):
    done = tokviz("--offline", *command, TOKVIZ_DATA_DIR=str(tmp_path / "kti"))
    (line,) = done.stderr.decode().splitlines()
    assert line.count(f"{tmp_path / 'kti'} does not exist. Correct TOKVIZ_DATA_DIR") == 1


@pytest.mark.parametrize("is_guest", [False, True])
def test_only_the_host_is_told_where_the_data_folder_should_be(
    is_guest, empty_machine, monkeypatch
):
    monkeypatch.setenv("TOKVIZ_DATA_DIR", str(empty_machine / "kti"))
    monkeypatch.setenv("TOKVIZ_OFFLINE", "1")
    mark = guests.serving.set(is_guest)
    try:
        with pytest.raises(OfflineError, match="data folder") as raised:
            RemoteFile("ranks").fetch(no_progress)
    finally:
        guests.serving.reset(mark)
    assert ("kti" in str(raised.value)) != is_guest
