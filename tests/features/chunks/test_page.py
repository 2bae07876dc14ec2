import json

import pytest

from tests.sessions import answer, export
from tests.support import tokviz
from tokviz import InputError
from tokviz.features.chunks.options import Options

WORDS = "word " * 900


def test_an_overlap_in_percent_cuts_as_that_many_tokens_do():
    percent, same, fewer = (
        answer("chunks", text=WORDS, size="200", overlap=overlap, by="tokens")["chunked"]
        for overlap in ("10%", "20", "10")
    )
    assert percent == same != fewer


def test_the_page_before_ends_where_this_one_begins():
    options = {"text": WORDS, "size": "2", "overlap": "0", "by": "tokens"}
    for first in (3, 250):
        previous = answer("chunks", first=first, **options)["paging"]["previous"]
        assert (
            0 <= previous < first <= answer("chunks", first=previous, **options)["paging"]["stop"]
        )


def test_the_download_and_the_command_take_the_same_values():
    lines = "".join(export("chunks", "jsonl", text=WORDS, size="0.2k", overlap="10%", by="tokens"))
    printed = tokviz("chunk", "--size", "0.2k", "--overlap", "10%", stdin=WORDS.encode())
    assert printed.stdout.decode() == lines
    assert json.loads(lines.splitlines()[0])["count"] == 200


@pytest.mark.parametrize(("size", "overlap", "status"), [("1.5", "0", 2), ("8", "8", 1)])
def test_the_page_a_link_and_the_command_refuse_alike(size, overlap, status):
    with pytest.raises(InputError) as on_page:
        answer("chunks", size=size, overlap=overlap)
    with pytest.raises(InputError) as in_link:
        Options.from_link([("size", size), ("overlap", overlap)]).check()
    command = tokviz("chunk", "--size", size, "--overlap", overlap, stdin=b"a")
    assert str(on_page.value) == str(in_link.value)
    assert (str(on_page.value) in command.stderr.decode(), command.returncode) == (True, status)
