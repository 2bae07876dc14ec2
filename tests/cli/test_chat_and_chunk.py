import json

from tests.conversations import QUESTION, SYSTEM, TOOL
from tests.support import tokviz, toy_tokenizer_json

REQUEST = json.dumps([SYSTEM, QUESTION])


def test_chat_prints_what_encode_prints_and_the_prompt(tmp_path):
    (path := tmp_path / "request.json").write_text(REQUEST, encoding="utf-16")
    chat = json.loads(tokviz("chat", "-t", "llama3", "--json", path).stdout)
    again = tokviz(
        "encode", "-t", "llama3", "--json", "--parse-special", stdin=chat.pop("prompt").encode()
    )
    assert (chat["count"], chat) == (29, json.loads(again.stdout))


def test_an_estimate_says_so_and_invents_no_id():
    done = tokviz(
        "chat", "--json", stdin=json.dumps({"messages": [QUESTION], "tools": [TOOL]}).encode()
    )
    chat = json.loads(done.stdout)
    assert (chat["count"], chat["estimate"], chat["tokens"][0]["id"]) == (15, True, None)
    assert chat["uncounted"][0].encode() in done.stderr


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
