import json

from PIL import Image

from tests.commands import tokviz_here as tokviz
from tests.conversations import CASES, QUESTION, SYSTEM, picture
from tests.support import toy_tokenizer_json

REQUEST = json.dumps([SYSTEM, QUESTION])


def test_chat_prints_what_encode_prints_and_the_prompt(tmp_path):
    (path := tmp_path / "request.json").write_text(REQUEST, encoding="utf-16")
    chat = json.loads(tokviz("chat", "-t", "llama3", "--json", path).stdout)
    again = tokviz(
        "encode", "-t", "llama3", "--json", "--parse-special", stdin=chat.pop("prompt").encode()
    )
    more = [
        chat.pop(name) for name in ("model", "input_cost", "certainty", "reserved_output", "fits")
    ]
    assert (chat["count"], chat) == (29, json.loads(again.stdout))
    assert more == [None, None, "exact", None, None]


def test_an_estimate_says_so_and_invents_no_id():
    done = tokviz("chat", "--json", CASES / "requests" / "responses-stored.json")
    chat = json.loads(done.stdout)
    assert (chat["certainty"], chat["estimate"], chat["tokens"][0]["id"]) == (
        "at least",
        True,
        None,
    )
    assert (chat["model"], chat["input_cost"]) == ("gpt-5", chat["count"] * 1.25 / 1e6)
    assert all(each.encode() in done.stderr for each in (*chat["uncounted"], chat["error"]))


def test_an_images_size_comes_from_a_flag_or_a_file(tmp_path):
    Image.new("L", (600, 600)).save(path := tmp_path / "photo.jpg")
    body = {"model": "gpt-4-turbo", "messages": [picture("https://example.com/a.png")] * 2}
    done = tokviz("chat", "--image", "100x100", "--image", path, stdin=json.dumps(body).encode())
    assert f"GPT-4 Turbo: about {255 + 765 + 11:,} tokens".encode() in done.stdout
    assert b"Input cost: about $0.0103, at list prices from genai-prices" in done.stdout


def test_an_unknown_model_is_never_counted_in_silence():
    body = json.dumps({"model": "claude-sonet-4-5", "messages": [QUESTION]}).encode()
    refused = tokviz("chat", stdin=body)
    assert (refused.returncode, refused.stdout) == (1, b"")
    assert b"Did you mean claude-sonnet-4.5" in refused.stderr


def test_chat_takes_a_folders_template_or_says_there_is_none(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(toy_tokenizer_json())
    refused = tokviz("chat", "-t", tmp_path, stdin=REQUEST.encode())
    assert (refused.returncode, b"has no chat template" in refused.stderr) == (1, True)
    (tmp_path / "chat_template.jinja").write_text("ab {{ messages[0].content }}")
    done = tokviz("chat", "-t", tmp_path, stdin=b'[{"role": "user", "content": "abc"}]')
    assert b"2 tokens (1 yours, 1 overhead)" in done.stdout


def test_chunk_prints_json_lines_with_byte_offsets():
    done = tokviz("chunk", "-t", "llama3", "--size", 4, "--overlap", 1, stdin="é b c d e".encode())
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"text": "é b c", "start": 0, "end": 6, "count": 4},
        {"text": " c d e", "start": 4, "end": 10, "count": 4},
    ]
    refused = tokviz("chunk", "--size", 4, "--overlap", 4, stdin=b"a")
    assert (refused.returncode, refused.stderr.count(b"\n"), refused.stdout) == (1, 1, b"")
