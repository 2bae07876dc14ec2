import json
import re
import socket
import sys
from types import SimpleNamespace
from unittest import mock

import pytest
import requests

from devtools.harness import running_server
from tests.checkpoints import model_files
from tests.live import ask, ask_page, live
from tests.support import REPOSITORY, toy_tokenizer_json
from tokviz.files import guests
from tokviz.files.checkpoints import HubModel
from tokviz.runtime import hosting
from tokviz.runtime import network_adapters as adapters

FORWARDED = {"X-Forwarded-For": "192.0.2.7"}
SECRET = "my-private-words"


def test_a_forwarded_visitor_is_a_guest_until_they_follow_the_host_link(mirror, tmp_path):
    for repo in ("me/private", "me/lent", "me/other"):
        mirror.files[f"/{repo}/resolve/main/tokenizer.json"] = toy_tokenizer_json()
    (data := tmp_path / "data" / "hub" / "me" / "carried").mkdir(parents=True)
    (data / "tokenizer.json").write_bytes(toy_tokenizer_json())
    env = {
        "HF_TOKEN": "hf_secret",
        "TOKVIZ_ALLOW": "me/lent",
        "TOKVIZ_DATA_DIR": str(tmp_path / "data"),
    }
    # Under a server that tokviz does not configure, and whose access log is on.
    command = [sys.executable, "-m", "uvicorn", "app:app", "--host", "127.0.0.1", "--port"]
    with running_server(command, env=env, cwd=REPOSITORY) as server:
        with live(server) as host:
            assert ask(host, tokenizer="me/private", text="abc")["counts"]["tokens"] == 1
        assert "host link" not in server.log.read_text()

        with live(server, additional_headers=FORWARDED) as guest:
            for name in ("me/private", "me/other"):  # One is in memory and on disk, and one not.
                assert f"--allow {name}" in ask(guest, tokenizer=name, text=SECRET)["error"]
                assert "--allow" in ask_page(guest, "glitch", model=name)["error"]
            lent = ask_page(guest, "chat", tokenizer=["bytes"], template="me/private")
            assert "--allow" in lent["columns"][0]["error"]
            for name in (str(data / "tokenizer.json"), "../me/private", "me/../me/private"):
                assert "no tokenizer called" in ask(guest, tokenizer=name, text="")["error"]
            for name in ("me/lent", "me/carried"):
                assert ask(guest, tokenizer=name, text="abc")["counts"]["tokens"] == 1
            embeddings = ask_page(guest, "glitch", model="roberta-base", orders={"go": True})
            assert "--allow embeddings" in embeddings["error"]
            flores = ask_page(guest, "languages", tokenizer="bytes", orders={"go": True})
            assert "--allow flores" in json.dumps(flores)
        asked = [path for path, _ in mirror.requests]
        assert not [path for path in asked if re.search("me/other|flores|safetensors", path)]

        options = {"tokenizer": "me/private", "text": "abc"}
        export = {"page": "explore", "format": "ids", "options": options}
        visitor = requests.Session()
        visitor.headers.update(FORWARDED)
        assert visitor.post(f"{server.url}/_tokviz/export", json=export).status_code == 400
        assert visitor.get(f"{server.url}/_tokviz/room").json() == {"join": None}
        assert visitor.get(f"{server.url}/?host=guess").status_code == 403
        (key,) = re.findall(r"\?host=(\S+)", server.log.read_text())
        landing = visitor.get(f"{server.url}/chat?host={key}&text={SECRET}")
        assert landing.url == f"{server.url}/chat?text={SECRET}"
        assert visitor.post(f"{server.url}/_tokviz/export", json=export).json() == [4]
        assert visitor.get(f"{server.url}/_tokviz/room").json()["join"]
        assert SECRET not in server.log.read_text()


def test_a_guests_download_never_carries_the_hosts_token(mirror, monkeypatch):
    mirror.files["/me/lent/resolve/main/config.json"] = model_files()["config.json"]
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.setenv("TOKVIZ_ALLOW", "me/lent,embeddings")
    mark = guests.serving.set(True)
    try:
        assert HubModel("me/lent").small_file("config.json")
    finally:
        guests.serving.reset(mark)
    assert {headers["Authorization"] for _, headers in mirror.requests} == {None}


@pytest.mark.parametrize(
    ("bound", "is_open"),
    [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True), ("192.0.2.7", True)],
)
def test_the_sockets_say_whether_the_room_is_open(bound, is_open):
    listening = SimpleNamespace(laddr=SimpleNamespace(ip=bound), status=hosting.psutil.CONN_LISTEN)
    with mock.patch.object(hosting.psutil.Process, "net_connections", return_value=[listening]):
        assert hosting.HostingConfig(lambda: ("127.0.0.1", 8501)).is_open == is_open


def test_streamlits_own_routes_are_guarded_too(server):
    assert requests.get(f"{server.url}/_stcore/health").ok
    assert (
        requests.get(
            f"{server.url}/_stcore/health", headers={"Origin": "http://a.invalid"}
        ).status_code
        == 403
    )
    assert requests.put(f"{server.url}/_stcore/upload_file/a/b", b"x").status_code == 404
    assert requests.get(f"{server.url}/_stcore/metrics").status_code == 404


def test_a_wildcard_bind_prints_the_real_networks_address_first(capsys):
    given = {"docker0": "172.17.0.1", "lo": "127.0.0.1", "wlan0": "192.0.2.7", "eth0": "192.0.2.9"}
    addresses = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in given.items()}
    states = {name: SimpleNamespace(isup=name != "eth0") for name in given}
    with mock.patch.multiple(
        adapters.psutil, net_if_addrs=addresses.copy, net_if_stats=states.copy
    ):
        hall = hosting.HostingConfig(lambda: ("0.0.0.0", 8501))
        hall.announce()
        assert hall.is_planned
    assert capsys.readouterr().out.splitlines() == [
        "Guests join at http://192.0.2.7:8501/",
        "  or, on docker0, http://172.17.0.1:8501/",
        f"Your host link, to keep to yourself: http://localhost:8501/?host={hall.host_key}",
    ]
