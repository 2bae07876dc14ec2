import re
import stat

import pytest
import requests

from devtools.harness import TOKVIZ, running_server
from tests.support import tokviz
from tokviz.runtime.hosting import HostingConfig


@pytest.fixture
def key_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKVIZ_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state" / "host-key"


def test_the_hosts_tab_outlasts_a_restart_until_the_link_is_replaced(key_file, empty_machine):
    tab = requests.Session()

    def start(*flags):
        command = [*TOKVIZ[:-1], "--guests", "--offline", *flags, "--port"]
        return running_server(command, env={"TOKVIZ_STATE_DIR": str(key_file.parent)})

    with start() as server:
        tab.get(re.search(r"\S+\?host=\S+", server.log.read_text())[0])
    with start() as server:
        assert tab.get(f"{server.url}/_tokviz/room").json()["join"]
    with start("--new-host-link") as server:
        assert tab.get(f"{server.url}/_tokviz/room").json() == {"join": None}
        assert key_file.read_text() in server.log.read_text()


def test_only_its_owner_can_read_the_key(key_file):
    key = HostingConfig(None).host_key
    assert (key_file.read_text(), stat.S_IMODE(key_file.stat().st_mode)) == (key, 0o600)
    key_file.chmod(0o644)
    assert (HostingConfig(None).host_key, stat.S_IMODE(key_file.stat().st_mode)) == (key, 0o600)


@pytest.mark.parametrize("content", [b"", b"short", b"\0" * 24, "é".encode() * 24])
def test_a_damaged_key_is_replaced(key_file, content):
    key_file.parent.mkdir()
    key_file.write_bytes(content)
    assert re.fullmatch(r"[\w-]{24}", HostingConfig(None).host_key, re.ASCII)
    assert HostingConfig(None).host_key == key_file.read_text()


def test_a_key_that_cannot_be_saved_still_serves(key_file, capsys):
    key_file.parent.touch()
    assert len(HostingConfig(None).host_key) == 24
    assert "each start makes a new link" in capsys.readouterr().err


def test_a_given_key_is_neither_saved_nor_replaced(key_file, monkeypatch):
    monkeypatch.setenv("TOKVIZ_HOST_KEY", "my own")
    assert HostingConfig(None).host_key == "my own"
    assert b"TOKVIZ_HOST_KEY sets" in tokviz("--no-browser", "--new-host-link").stderr
    assert not key_file.exists()
