import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import SHARED, assert_span_rules, layout, need_ctok, read_cases, split, texts
from tokviz import TokenizerError
from tokviz.tokenizers import claude_engine, claude_parts, claude_spans
from tokviz.tokenizers.claude_engine import ClaudeEngine
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.split import Options, split_text

VERSIONS = {"claude-opus-4-5": "3.0", "claude-opus-4-7": "4.7", "claude-opus-5": "4.8"}
_AT_A_CUT = [
    *[
        "a",
        "s",
        "The",
        "NASA",
        "ll",
        "é",
        "ж",
        "कि",
        "の",
        "İ",
        "Ⓐ",
        "1",
        "42",
        "٣",
        "½",
        "日",
        "하",
    ],
    *[" ", " ", "  ", "\n", "\n" * 29, "\r\n", "\r", "\t", "\xa0", "\0", "\x01", "\ue000", "'"],
    *["’", ",", "-", "。", "，", "⟨bow⟩", "\ufdd0", "\ufe0f", "\u0301", "\u05b0", "\u11ab", "🦊"],
    *["\u0958", "\u0e4d", "\u0e32", "\u0344", "\u212b", "\U0001d7ce", "\u1112\u1161"],
]
cut_texts = st.lists(st.sampled_from(_AT_A_CUT), min_size=1, max_size=30).map("".join)


@pytest.fixture(scope="module", params=VERSIONS.values())
def claude(request):
    need_ctok()
    return ClaudeEngine("claude", request.param)


def test_every_count_that_the_api_recorded(claude):
    (model,) = (model for model, version in VERSIONS.items() if version == claude.version)
    cases = read_cases(SHARED / "reference" / "claude_api_counts.jsonl")
    counts = [len(split_text(claude, case["text"], Options())) for case in cases]
    assert len(cases) >= 8
    assert [n + claude.frame_tokens for n in counts] == [c["input_tokens"][model] for c in cases]
    assert claude.encode_many([case["text"] for case in cases])[1].tolist() == counts


@given(text=cut_texts | texts.filter(bool))
def test_the_parts_give_ctoks_pieces_of_the_whole_text(claude, text):
    whole = need_ctok().tokenize(text, claude.version)[claude.frame_tokens :]
    result = split_text(claude, text, Options())
    assert [t.piece for t in result] == [
        claude_spans.notation(claude_spans.packed(piece)) for piece in whole
    ]
    assert_span_rules(result)
    # Only what ctok removes, and the line feeds that end a message, belong to no token.
    dropped = b"".join(result.data[start:end] for start, end in result.dropped.tolist())
    assert not need_ctok().normalize(dropped.decode(), claude.version).strip("\n")


def test_no_piece_reaches_across_a_cut(claude):
    across = re.compile(r"⟨eow⟩.|[0-9][^0-9٠-٩۰-۹]|[\u3400-\u9fff\uac00-\ud7a3].", re.DOTALL).search
    listed = need_ctok().pieces(claude.version)
    pieces = [piece for piece, witness in listed.items() if witness["kind"] != "prefix"]
    assert not [piece for piece in pieces if across(re.sub("⟨0x..⟩", "?", piece))]


def test_every_letter_that_ends_a_part_ends_a_word_for_ctok():
    letters = [char for char in map(chr, range(0x10000)) if claude_parts.ends_word(char)]
    stream = need_ctok().marked_stream(" ".join(letters))
    assert stream.count("⟨eow⟩") == len(letters) > 5000
    assert " " not in stream


@pytest.mark.parametrize(
    ("name", "text", "tokens", "dropped"),
    [
        ("claude-v3", "", [], []),
        (
            "claude-v3",
            "It’s NASA\r\n",
            [("⟨shift⟩⟨bow⟩it⟨eow⟩", 0, 2), ("'s⟨eow⟩", 2, 6), ("⟨caps⟩⟨bow⟩nasa⟨eow⟩", 6, 11)],
            [[11, 13]],
        ),
        (
            "claude-v3",
            "1 a",
            [("⟨bow⟩", 0, 0, "inserted"), ("1", 0, 1), (" ", 1, 2), ("⟨bow⟩a⟨eow⟩", 2, 3)],
            [],
        ),
        (
            "claude-v4.7",
            "a🦊",
            [("⟨bow⟩a⟨eow⟩", 0, 1), ("⟨0xF0⟩⟨0x9F⟩", 1, 3), ("⟨0xA6⟩", 3, 4), ("⟨0x8A⟩", 4, 5)],
            [],
        ),
        ("claude-v3", "\x01cafe\u0301", [("⟨bow⟩café⟨eow⟩", 1, 7)], [[0, 1]]),
    ],
)
def test_exact_spans(name, text, tokens, dropped):
    result = split(name, text)
    assert (layout(result), result.dropped.tolist()) == (tokens, dropped)


def test_forgetting_the_kept_parts_changes_nothing(claude, monkeypatch):
    text = "one two three, four five six"
    expected = list(split_text(claude, text, Options()))
    monkeypatch.setattr(claude_engine, "_KEPT_BYTES", 0)
    assert list(split_text(claude, text + " seven", Options()))[: len(expected)] == expected
    assert len(claude._kept) == 1


def test_another_process_numbers_the_pieces_alike_and_imports_ctok_only_when_asked():
    text = "Hello, 世界 🦊"
    expected = split("claude-v4.7", text).spans.ids.tolist()
    script = (
        "import sys; from tokviz.tokenizers.loading import load_named;"
        "assert 'ctok' not in sys.modules;"
        f"print(load_named('claude-v4.7').encode_many([{text!a}])[0].tolist())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.decode().strip() == str(expected)


def test_without_ctok_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctok", None)
    assert not claude_engine.is_installed()
    with pytest.raises(TokenizerError, match=r"Install Python 3\.12 or newer, then reinstall"):
        load_named("claude-v3")
