import http.client
import json
import random
import time

import psutil
import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus

from devtools.harness import running_server
from tests.live import WINDOW, ask, exchange, live
from tests.support import mistral_model, split


def test_edits_are_applied_in_utf16_units(server):
    with live(server) as socket:
        ask(socket, text="a🦊b")
        # The fox and the lion share their first half.
        answer = ask(socket, text="\udd81", keep=[2, 1])
        assert "🦁" in "".join(answer["windows"][0]["blocks"][0]["parts"])
        assert answer["counts"]["characters"] == 3


def test_only_what_is_visible_and_new_is_sent(server):
    text = "one line of text\n" * 30_000
    with live(server) as socket:
        answer = ask(socket, text=text, caret=len(text))
        assert answer["counts"]["tokens"] == len(split("cl100k_base", text))
        blocks = answer["windows"][0]["blocks"]
        assert (len(blocks), blocks[-1]["end"]) == (6, len(text))
        window = WINDOW | {"have": [block["key"] for block in blocks]}
        again = ask(socket, text="x", keep=[len(text), 0], caret=len(text) + 1, windows=[window])
        sent = [block["parts"] is not None for block in again["windows"][0]["blocks"]]
        assert sent == [False] * 5 + [True]


def test_a_look_up_in_a_replaced_split_is_stale(server):
    with live(server) as socket:
        ask(socket, id=1, text="a")
        ask(socket, id=2, text="b")
        look_up = {"lookUp": "inspect", "id": 3, "of": 1, "request": {"token": 0}}
        assert exchange(socket, look_up) == {"id": 3, "stale": True}


def test_a_failure_leaves_the_socket_working(server):
    with live(server) as socket:
        failed = ask(socket, text="a", tokenizer=str(mistral_model()))
        assert failed["code"] == "tokenizer"
        assert "no tokenizer called" in failed["error"]
        assert "has expired" in ask(socket, text="a", tokenizer="upload:gone")["error"]
        assert ask(socket, text="a")["counts"]["tokens"] == 1


@pytest.mark.parametrize("message", ["{", "[]", '{"page": "explore", "options": 1}', b"\0"])
def test_a_malformed_message_closes_the_socket(server, message):
    with live(server) as socket:
        socket.send(message)
        with pytest.raises(ConnectionClosed, match="1003"):
            socket.recv(10)


def test_other_sites_are_refused(server):
    origin = "http://127.0.0.1:1"
    with pytest.raises(InvalidStatus):
        live(server, origin=origin)
    answer = requests.post(f"{server.url}/_tokviz/text", b"a", headers={"Origin": origin})
    assert answer.status_code == 403


def test_a_large_upload_is_refused_however_it_is_sent(server):
    for body in (b"a" * 10_000_001, iter([b"a" * 1_000_000] * 11)):
        answer = requests.post(f"{server.url}/_tokviz/text?name=big.txt", body)
        assert answer.json()["error"].startswith("big.txt is over the 10 MB limit")


@pytest.mark.parametrize(
    ("route", "declared", "sent", "message"),
    [
        ("upload/corpus", 50_000_001, 50_000_001, "The upload is over the 50 MB limit"),
        ("upload/translations", 150_000_001, 150_000_001, "The upload is over the 150 MB limit"),
        ("upload/corpus", 10, 5, "did not arrive whole"),
        ("upload/translations", 5, 10, "did not arrive whole"),
    ],
)
def test_uploaded_files_are_held_to_their_limit_and_sizes(server, route, declared, sent, message):
    body = b'[["a.txt", %d]]\n' % declared + b"a" * sent
    assert message in requests.post(f"{server.url}/_tokviz/{route}", body).json()["error"]


def test_the_text_of_any_export_is_held_to_its_limit(server):
    wanted = {"page": "languages", "format": "csv", "options": {"typed": "é" * 5_000_001}}
    answer = requests.post(f"{server.url}/_tokviz/export", json=wanted)
    assert answer.json()["error"].startswith("The text is over the 10 MB limit")


def test_an_upload_is_listed_for_nobody_else(server):
    content = mistral_model().read_bytes()
    key = requests.post(f"{server.url}/_tokviz/tokenizer?name=mine.model", content).json()["key"]
    assert "mine.model" not in requests.get(f"{server.url}/_tokviz/catalogue").text
    text = "word " * 60_000
    with live(server) as socket:
        answer = ask(socket, tokenizer=key, text=text)
    assert answer["counts"]["tokens"] == len(split("mistral-v1", text))


def test_a_repository_with_only_sentencepiece_files_is_converted_in_a_worker(mirror):
    mirror.files["/someone/old/resolve/main/tokenizer.model"] = mistral_model().read_bytes()
    config = b'{"tokenizer_class": "LlamaTokenizer"}'
    mirror.files["/someone/old/resolve/main/tokenizer_config.json"] = config
    with running_server() as server, live(server) as socket:
        answer = ask(socket, tokenizer="someone/old", text="Hello 🦊")
    assert answer["counts"]["tokens"] == len(split("mistral-v1", "Hello 🦊"))


def test_training_stops_when_the_page_stops_waiting():
    reads = "\n".join("".join(random.Random(line).choices("ACGT", k=70)) for line in range(2_800))
    options = {"text": reads, "algorithm": "unigram", "merges": 2_000, "prune": 5}
    body = {"page": "train", "format": "json", "options": options}
    with running_server() as server:
        process = psutil.Process(server.pid)
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("POST", "/_tokviz/export", json.dumps(body))
        while not (workers := process.children()):
            time.sleep(0.05)
        connection.close()
        assert psutil.wait_procs(workers, timeout=20)[1] == []
        assert "Traceback" not in server.log.read_text()
