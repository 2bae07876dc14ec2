import json
import socket

import pytest

from tests.commands import tokviz_here
from tests.support import NAMES, need, tokviz, toy_tokenizer_json


def test_encode_json():
    need("bert-base-uncased")
    done = tokviz("encode", "-t", "bert-base-uncased", "--json", "--add-special", stdin=b"a  b")
    fields = ("id", "piece", "start", "end", "kind", "inserted", "shared")
    tokens = [
        (101, "[CLS]", 0, 0, "special", True, False),
        (1037, "a", 0, 1, "text", False, False),
        (1038, "b", 3, 4, "text", False, False),
        (102, "[SEP]", 4, 4, "special", True, False),
    ]
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout) == {
        "tokenizer": "bert-base-uncased",
        "count": 4,
        "tokens": [dict(zip(fields, token, strict=True)) for token in tokens],
        "dropped": [[1, 3]],
    }


def test_a_windows_file_keeps_its_crlf(tmp_path):
    need("gpt2")
    path = tmp_path / "notes.txt"
    path.write_bytes("red\r\nblue".encode("utf-16"))
    parsed = json.loads(tokviz_here("encode", "-t", "gpt2", "--json", path).stdout)
    assert [token["id"] for token in parsed["tokens"]] == [445, 201, 198, 17585]


def test_parse_special_and_a_path(tmp_path):
    parsed = json.loads(
        tokviz_here("encode", "--json", "--parse-special", stdin=b"<|endoftext|>").stdout
    )
    assert [(token["id"], token["kind"]) for token in parsed["tokens"]] == [(100257, "special")]
    path = tmp_path / "mine.json"
    path.write_bytes(toy_tokenizer_json())
    assert (
        json.loads(tokviz_here("encode", "-t", path, "--json", "-", stdin=b"abc").stdout)["count"]
        == 1
    )


def test_colours_only_where_they_are_wanted():
    piped = tokviz("encode", stdin="hello 🦊".encode(), PYTHONIOENCODING="ascii").stdout.decode()
    assert piped.startswith("hello│ │🦊³\n\ncl100k_base: 4 tokens · 7 characters")
    assert (
        b"\x1b[38;5;16;48;5;153mhello\x1b[0m"
        in tokviz("encode", stdin=b"hello", FORCE_COLOR="1").stdout
    )


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["encode", "-t", "gtp2"], b"a", "Did you mean gpt2?"),
        (["encode", "-t", "a\n\x1b[2Jb"], b"a", "no tokenizer called"),
        (["encode", "-t", "./missing.json"], b"a", "Cannot read missing.json"),
        (["encode", "missing.txt"], b"", "Cannot read missing.txt"),
        (["encode", "."], b"", "Cannot read ."),
        (["encode"], b"\x89PNG\r\n", "binary file"),
        (["encode"], b"a" * 10_000_001, "over the 10 MB limit"),
        (["encode"], b" " * 1_000_000 + b"a", "very long run"),
        (["--offline", "encode", "-t", "someone/toy"], b"a", "offline mode"),
        (["encode", "--offline", "-t", "someone/toy"], b"a", "offline mode"),
        (["encode", "--jsno"], b"", "unrecognized arguments"),
        (["--port", "70000"], b"", "not a port"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_is_one_line_on_stderr(arguments, stdin, message):
    done = tokviz_here(*arguments, stdin=stdin)
    (line,) = done.stderr.decode().splitlines()
    assert (done.returncode != 0, done.stdout) == (True, b"")
    assert message in line
    assert line.isprintable()


def test_a_file_that_panics_the_library_is_one_line_too(tmp_path):
    broken = {"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AA=="}}
    path = tmp_path / "mine.json"
    path.write_text(json.dumps(json.loads(toy_tokenizer_json()) | broken))
    (line,) = tokviz("encode", "-t", path, stdin=b"a").stderr.decode().splitlines()
    assert "is damaged" in line


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = tokviz("--no-browser", "--port", taken.getsockname()[1])
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 1
    assert "Cannot serve on 127.0.0.1" in line


def test_list_says_what_needs_a_download(empty_machine):
    rows = {line.split()[0]: line for line in tokviz("list").stdout.decode().splitlines() if line}
    assert set(NAMES) <= set(rows)
    assert "ready" in rows["cl100k_base"]
    assert "200,019    3.6 MB  GPT-4o" in rows["o200k_base"]


def test_repeating_the_tokenizer_compares():
    need("bert-base-uncased")
    done = tokviz_here("encode", "-t", "gpt-4", "-t", "bert", stdin=b"a tokenization\x1b")
    lines = done.stdout.decode().splitlines()
    assert lines[:2] == [
        "cl100k_base       │a│Ġtoken│ization  │ě",
        "bert-base-uncased │a│token │##ization│[-‹ESC›-]",
    ]
    assert lines[5].split()[:4] == ["bert-base-uncased", "3", "−1", "(−25%)"]
    assert (done.returncode, b"\x1b" in done.stdout) == (0, False)


def test_a_comparison_as_json_keeps_a_failure_in_its_place():
    done = tokviz_here(
        "encode", "-t", "words", "-t", "lama3", "-t", "bytes", "--json", stdin=b"a b"
    )
    words, failed, octets = json.loads(done.stdout)
    assert octets.pop("summary")["difference"] == 1
    assert octets == json.loads(tokviz_here("encode", "-t", "bytes", "--json", stdin=b"a b").stdout)
    assert (words["count"], sorted(failed)) == (2, ["error", "tokenizer"])
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_a_comparison_has_eight_rows_at_most():
    done = tokviz_here("encode", *["-t", "bytes"] * 9)
    assert (done.returncode, b"At most 8" in done.stderr) == (1, True)


def test_train(tmp_path):
    (corpus := tmp_path / "hug.txt").write_text(
        "hug " * 10 + "pug " * 5 + "pun " * 12 + "bun " * 4 + "hugs " * 5
    )
    done = tokviz_here("train", "-a", "wordpiece", "--merges", 2, "--json", corpus)
    first, _ = json.loads(done.stdout)["steps"]
    assert [first[key] for key in ("left", "right", "count", "score")] == ["##g", "##s", 5, 1 / 20]
    done = tokviz_here(
        "train", "--end-of-word", "_", "--vocab-size", 9, "-o", tmp_path / "t.json", corpus
    )
    assert done.stdout.decode().splitlines()[0] == "   1  u + g → ug  (20)"
    assert (
        json.loads(tokviz_here("encode", "-t", tmp_path / "t.json", "--json", stdin=b"hug").stdout)[
            "count"
        ]
        == 3
    )
    done = tokviz_here("train", "-a", "unigram", "--vocab-size", 10, "--json", corpus)
    assert len(json.loads(done.stdout)["vocabulary"]) == 10


def test_train_refuses_in_one_line_and_prints_no_control():
    done = tokviz_here("train", "--end-of-word", "_", stdin=b"a_b")
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1)
    for algorithm in ("bpe", "unigram"):
        done = tokviz_here("train", "-a", algorithm, stdin=b"colour \x1b[31m and colour \x1b[31m")
        assert (done.returncode, b"\x1b" in done.stdout) == (0, False)
