import gzip
import random

import polib
import pytest

from tokviz import InputError
from tokviz.files.text import decode_text

WESTERN = "Le café coûte 5 € à côté de l’hôtel.\r\nÇa dépend de la crème.\r\n"
RUSSIAN = "Модель читает не слова, а токены, и за каждый нужно платить.\n"
JAPANESE = "モデルは単語ではなくトークンを読みます。\n"


@pytest.mark.parametrize("text", [WESTERN, "red\r\nblue", "मैं हर दिन पढ़ता हूँ 🦊", JAPANESE])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_files_are_read_exactly(text, encoding):
    read = decode_text(text.encode(encoding), "a.txt")
    assert (read.text, read.guessed) == (text, False)


@pytest.mark.parametrize("text", [WESTERN, "hello", RUSSIAN, "मैं हर दिन पढ़ता हूँ"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_utf16_in_either_order_with_or_without_a_mark(text, encoding, mark):
    assert decode_text((mark + text).encode(encoding), "a.txt").text == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WESTERN, "cp1252"),
        ("café", "latin-1"),
        ("Grüße", "latin-1"),
        ("She said “it’s fine” — and paid €5 for the café’s best cake.", "cp1252"),
        ("plain line\n" * 30_000 + WESTERN, "cp1252"),
        ("Zażółć gęślą jaźń, powiedział człowiek, który się śmiał.", "iso8859-2"),
        (RUSSIAN, "cp866"),
        ("Zażółć gęślą jaźń, powiedział człowiek, który się śmiał.", "cp1250"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (JAPANESE, "shift_jis"),
        ("模型读的不是单词，而是词元，每一个都要付钱。", "gbk"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_legacy_encodings_are_read_and_flagged_as_a_guess(text, encoding):
    read = decode_text(text.encode(encoding), "a.txt")
    assert (read.text, read.guessed) == (text, True)


def test_a_given_encoding_wins():
    assert decode_text("да".encode("koi8-r"), "a.txt", "koi8-r").text == "да"
    assert decode_text("niño".encode("mac-roman"), "a.txt", "mac-roman").text == "niño"
    with pytest.raises(InputError, match="klingon is not a known text encoding"):
        decode_text(b"a", "a.txt", "klingon")


@pytest.mark.parametrize("ending", ["", "é"])
@pytest.mark.parametrize(
    "text",
    [
        *["", "\0", "a\0b", "a\0bc", "a\x04b", "\x1b[31mred\x1b[0m " * 9, "done\x1b(B\x1b[m\n"],
        *["1 +AGE- 2", "~{ab~}", '<meta charset="shift_jis">C:\\~', "# coding: latin-1\n", "MZ"],
        "plain line\n" * 300_000,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_utf8_that_looks_like_something_else_is_read_exactly(text, ending):
    read = decode_text((text + ending).encode(), "a.txt")
    assert (read.text, read.guessed) == (text + ending, False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-32-be"])
def test_only_the_first_byte_order_mark_is_dropped(encoding):
    assert decode_text("\ufeff\ufeffa".encode(encoding), "a.txt").text == "\ufeffa"


def test_an_oversized_file_is_refused():
    with pytest.raises(InputError, match=r"a\.txt is over the 1 MB limit"):
        decode_text(b"a" * 1_000_001, "a.txt", limit=1_000_000)


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n" + bytes(40),
        b"%PDF-1.7\nall ASCII",
        b"PK\x03\x04word/document.xml",
        gzip.compress(b"text"),
        polib.pofile('msgid "Open the file"\nmsgstr "फ़ाइल खोलें"').to_binary(),
        bytes(4096),
        bytes(range(256)),
        random.Random(1).randbytes(4096),
    ],
    ids=["png", "pdf", "docx", "gzip", "mo", "zeros", "every-byte", "random"],
)
def test_a_binary_file_is_refused_by_name(content):
    with pytest.raises(InputError, match=r"^report\.txt is a binary file"):
        decode_text(content, "report.txt")


def test_utf8_that_was_cut_short_is_located():
    with pytest.raises(InputError, match="not valid UTF-8 at byte 108 "):
        decode_text(RUSSIAN.encode() + b"\xd0", "a.txt")


@pytest.mark.parametrize("text", ["मैं हर दिन पढ़ता हूँ", "Grüße aus Köln", "模型读的不是单词"])
@pytest.mark.parametrize("damage", [b"\x92", b"\xff", "€".encode()[:2], "€".encode()[1:]])
def test_damage_inside_utf8_is_located(text, damage):
    whole = text.encode()
    with pytest.raises(InputError, match=f"not valid UTF-8 at byte {len(whole)} "):
        decode_text(whole + damage + whole, "a.txt")


def test_half_of_an_emoji_is_located():
    with pytest.raises(InputError, match="not valid UTF-8 at byte 4 "):
        decode_text("fox \ud83e ran".encode(errors="surrogatepass"), "a.txt")
