import csv
import io
import json

from tests.support import split
from tokviz.render.records import csv_chunks, json_chunks


def rows(result):
    raw = "".join(csv_chunks(result)).encode()
    return list(csv.DictReader(io.StringIO(raw.decode("utf-8-sig"), newline="")))


def test_formulas_stay_text_in_a_spreadsheet():
    found = rows(split("words", "=A1 +1 -2 @x 'q safe"))
    assert [row["piece"] for row in found] == ["'=A1", "'+1", "'-2", "'@x", "''q", "safe"]
    assert rows(split("cl100k_base", "a =A1"))[1]["text"] == "' ="


def test_the_bytes_column_gives_the_text_back():
    text = 'a,"b"\r\n\0🦊'
    found = rows(split("gpt2", text))
    assert b"".join(bytes.fromhex(row["bytes"][2:]) for row in found) == text.encode()
    assert found[-1]["text"] == "\\x8A"


def test_json_is_whole_across_batches():
    parsed = json.loads("".join(json_chunks(split("bytes", "ab" * 6000))))
    assert parsed["count"] == len(parsed["tokens"]) == 12_000
    assert parsed["tokens"][-1]["end"] == 12_000


def test_a_tokenizer_without_ids_shows_none(monkeypatch):
    result = split("gpt2", "two words")
    monkeypatch.setattr(result.engine, "has_ids", False)
    assert [row["id"] for row in rows(result)] == ["", ""]
    tokens = json.loads("".join(json_chunks(result)))["tokens"]
    assert [(token["id"], token["piece"]) for token in tokens] == [(None, "two"), (None, "Ġwords")]
