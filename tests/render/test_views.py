import re
from html.parser import HTMLParser
from itertools import pairwise
from unittest import mock

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support import MARKUP, engine, options, split, texts
from tokviz.features.explore.details import details_html
from tokviz.render import markup
from tokviz.render.blocks import VIEWS, open_view
from tokviz.render.cells import cells
from tokviz.render.document import notebook_html, page_html
from tokviz.render.terminal import terminal_chunks
from tokviz.tokenizers.split import split_text
from tokviz.tokenizers.summary import summarize

KINDS = ["gpt2", "mistral-v1", "bert-base-uncased", "t5-small", "smollm2", "treebank"]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def all_cells(result):
    blocks = open_view(result, "text").blocks_from(0)
    return [cell for block in blocks for cell in cells(result, block.start, block.stop)]


@pytest.mark.parametrize("name", KINDS)
@given(text=texts, options=options)
def test_cells_hold_all_the_text_and_every_token(name, text, options):
    result = split_text(engine(name), text, options)
    found = all_cells(result)
    assert "".join(cell.text for cell in found if cell.role != "inserted") == text
    held = {cell.first + offset for cell in found for offset in range(cell.size)}
    assert held == set(range(len(result)))


@given(text=texts)
def test_no_cell_breaks_a_glyph(text):
    glyphs = [
        g for cell in all_cells(split("gpt2", text)) for g in regex.findall(r"\r|\X", cell.text)
    ]
    assert glyphs == regex.findall(r"\r|\X", text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("gpt2", "a🦊b", [("a", 1), ("🦊", 3), ("b", 1)]),
        ("cl100k_base", "👩‍🔬", [("👩‍🔬", 8)]),
        ("cl100k_base", "किताब", [("कि", 2), ("ता", 3), ("ब", 2)]),
        ("bert-base-uncased", "한", [("한", 3)]),
        ("t5-small", "a½", [("▁", 1), ("a", 1), ("½", 3)]),
    ],
)
def test_shared_glyphs(name, text, expected):
    assert [(cell.text, cell.size) for cell in all_cells(split(name, text))] == expected


@pytest.mark.parametrize(
    ("name", "text", "lost"),
    [
        ("bert-base-uncased", "a  b\nc", []),
        ("words", "a \t b", []),
        ("bert-base-uncased", "a \x10 b", ["\x10"]),
        ("t5-small", "a\n\nb", ["\n", "\n"]),
        ("xlm-roberta-base", "a  b", [" "]),
    ],
)
def test_separating_whitespace_is_not_drawn_as_lost(name, text, lost):
    assert [cell.text for cell in all_cells(split(name, text)) if cell.role == "lost"] == lost


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "text",
    ["word " * 3000, "👩‍🔬" * 900, "किताब" * 900, "a" + "\u0301" * 5000, "x\n" * 900 + "\n\n"],
    ids=["words", "emoji", "hindi", "marks", "lines"],
)
def test_blocks_tile_a_view_and_are_found_from_any_position(view, text):
    opened = open_view(split("llama3", text, add_special=True), view)
    blocks = list(opened.blocks_from(0))
    assert (blocks[0].start, blocks[-1].stop) == (0, opened.length)
    assert all(a.stop == b.start for a, b in pairwise(blocks))
    assert all(opened.block_at(b.start) == opened.block_at(b.stop - 1) == b for b in blocks)
    assert max(map(len, blocks)) <= 4096


def test_a_long_line_is_cut_between_glyphs():
    assert {cell.text for cell in all_cells(split("gpt2", "👩‍🔬" * 900))} == {"👩‍🔬"}


@pytest.mark.parametrize("view", VIEWS)
@given(first=texts, second=texts)
def test_equal_fingerprints_mean_equal_html(view, first, second):
    seen = {}
    for text in (first, first + second, second + first):
        opened = open_view(split("t5-small", text), view)
        for block in opened.blocks_from(0):
            parts = opened.parts(block)
            assert seen.setdefault(opened.fingerprint(block), parts) == parts


@pytest.mark.parametrize("name", ["words", "cl100k_base", "t5-small"])
def test_text_stays_text_in_every_view(name):
    result = split(name, MARKUP)
    views = [open_view(result, view, titles=True) for view in VIEWS]
    pages = ["".join(view.parts(range(view.length))) for view in views]
    pages += [details_html(result, index) for index in range(len(result))]
    pages.append(notebook_html(result, summarize(result)))
    assert Parsed("".join(pages)).tags.isdisjoint({"i", "img", "script"})
    assert Parsed(pages[0]).text.replace("▁", "") == MARKUP


def test_the_html_page_needs_nothing_else():
    result = split("gpt2", "a🦊b")
    page = page_html(result, summarize(result))
    assert "5 tokens" in page
    assert not re.search(r"src=|href=|url\(|@import|<script|\ufffd", page)


def test_a_notebook_gets_a_bounded_picture():
    result = split("cl100k_base", "word " * 100_000)
    html = notebook_html(result, summarize(result))
    assert "100,001 tokens" in html
    assert "bytes are shown" in html
    assert len(html) < 1_000_000


def test_details_of_a_byte_fragment():
    text = Parsed(details_html(split("gpt2", "a🦊b"), 2)).text
    for fact in ("Token 3 of 5", "Id99", "3–4", "A6", "part of U+1F98A", "3 tokens share 🦊"):
        assert fact in text


@pytest.mark.parametrize("colour", [True, False])
def test_text_cannot_drive_a_terminal(colour):
    result = split("words", "\x1b]0;title\x07 \x9b2J a\rb \u202ec")
    shown = re.sub(r"\x1b\[[0-9;]+m", "", "".join(terminal_chunks(result, colour=colour)))
    assert shown.replace("│", "") == "‹ESC›]0;title‹BEL› ‹U+009B›2J a‹CR›b ‹RLO›c\n"


@given(
    st.sampled_from(["cl100k_base", "bert-base-uncased", "mistral-v1", "words"]), texts, st.data()
)
def test_the_quick_way_to_plain_cells_equals_the_general_one(name, text, data):
    result = split(name, text.encode("ascii", "ignore").decode())
    start, end = sorted(data.draw(st.integers(0, len(result.data))) for _ in range(2))
    quick = list(cells(result, start, end))
    # Nothing passes for plain once `any` always finds a flag.
    with mock.patch("tokviz.render.cells.any", return_value=True, create=True):
        assert list(cells(result, start, end)) == quick
    drawn = markup.coloured_text(result, start, end, reveal=start % 2 == 0)
    with mock.patch("tokviz.render.markup.any", return_value=True, create=True):
        assert markup.coloured_text(result, start, end, reveal=start % 2 == 0) == drawn
