from html.parser import HTMLParser
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sample import prose
from tests.support import MARKUP, NAMES_WITH_IDS, options, split, texts
from tokviz.features.compare.aligned import AlignedView, Track
from tokviz.features.compare.columns import levels, stretches

USUAL = ["cl100k_base", "bert-base-uncased", "t5-small", "mistral-v1"]
some_names = st.lists(st.sampled_from(NAMES_WITH_IDS), min_size=2, max_size=8, unique=True)


def view_of(names, text, name="pieces", **chosen):
    tracks = [Track(split(each, text, **chosen), each, index) for index, each in enumerate(names)]
    return AlignedView(tracks, name)


def stretches_of(view):
    splits = [track.split for track in view.tracks]
    return [
        stretch
        for block in view.blocks_from(0)
        for stretch in stretches(splits, block.start, block.stop, view.name)
    ]


def outline(names, text):
    """Each stretch's text, with a star where the rows disagree."""
    data = text.encode()
    return [
        data[each.edges[0] : each.edges[-1]].decode() + "*" * (not each.agrees)
        for each in stretches_of(view_of(names, text))
    ]


def assert_well_laid_out(view):
    found, data = stretches_of(view), view.tracks[0].split.data
    assert [each.edges[0] for each in found] == [0, *(each.edges[-1] for each in found)][:-1]
    assert (found[-1].edges[-1] if found else 0) == len(data)
    sources = [item for each in found for item in each.source if not item.cut_before]
    assert "".join(item.cells[0].text for item in sources).encode() == data
    for index, track in enumerate(view.tracks):
        drawn = []
        for stretch in found:
            row = stretch.rows[index]
            assert all({item.start, item.end} <= set(stretch.edges) for item in row)
            assert all(left.end <= right.start for left, right in pairwise(row))
            for item in row:
                drawn += [(item, cell) for cell in item.cells if not item.cut_before]
        tokens = [token for _, cell in drawn for token in range(cell.first, cell.first + cell.size)]
        if view.name == "text":
            assert set(tokens) == set(range(len(track.split))) or not data
            continue
        assert tokens == list(range(len(track.split))) or not data
        for item, cell in drawn:
            for token in track.split.tokens(cell.first, cell.first + cell.size):
                if token.start < token.end:
                    assert data[item.start : token.start] in (b"", b" ")
                    assert item.end == token.end or item.cut_after


@given(some_names, texts, options, st.sampled_from(["pieces", "text"]))
def test_every_token_stands_once_on_its_own_bytes(names, text, chosen, name):
    view = view_of(names, text, name, **chosen._asdict())
    assert_well_laid_out(view)
    assert all(view.parts(block) for block in view.blocks_from(0))


@pytest.mark.parametrize(
    "text",
    [
        prose(20_000),
        "今天早上我在图书馆读书。" * 400,
        "قرأت كتاباً عن اللغة " * 200,
        "ب" * 3_000,
        "a" * 5_000,
        "e" + "\u0301" * 2_000,
        "👨‍👩‍👧‍👦" * 100,
        " " * 3_000 + "x" + "\r\n" * 2_000,
    ],
    ids=["prose", "Chinese", "Arabic", "joined", "word", "marks", "emoji", "blank"],
)
def test_no_stretch_outgrows_a_line(text):
    view = view_of([*USUAL, "words"], text)
    assert_well_laid_out(view)
    for stretch in stretches_of(view):
        assert stretch.edges[-1] - stretch.edges[0] <= 28
        assert max(len(row) for row in stretch.rows) <= 26


def test_only_real_disagreements_are_marked():
    assert outline(USUAL, "read the tokenization") == ["read", " the", " token", "ization"]
    assert outline(USUAL, "unpronounceable words") == ["un", "pronounce*", "able", " words"]
    assert outline(["gpt2", "bert-base-uncased"], "a 🦊") == ["a", " 🦊*"]
    assert outline(["bert-base-uncased", "words"], "a 🦊") == ["a", " 🦊*"]


def test_an_ordinary_word_is_never_cut_into_two_boxes():
    text = "The unhappiest tokenizers retokenize internationalization."
    for stretch in stretches_of(view_of(["characters", "words", "cl100k_base"], text)):
        assert not any(item.cut_after for row in stretch.rows for item in row)


def test_blank_lines_take_no_band_of_their_own():
    text = "\n\none\r\n\r\ntwo\n\n\n"
    blocks = view_of(USUAL, text).blocks_from(0)
    assert [text[b.start : b.stop] for b in blocks] == ["\n\n", "one\r\n\r\n", "two\n\n\n"]


@given(texts, st.floats(0, 0.999))
def test_a_block_is_the_same_from_any_position_in_it(text, place):
    view = view_of(USUAL[:2], text * 40 + "x")
    position = int(place * view.length)
    assert view.block_at(position) in list(view.blocks_from(0))
    assert position in view.block_at(position)


def test_an_edit_changes_only_its_own_stretch():
    views = [view_of(USUAL, text) for text in ("one two six\nnext", "one twoxq six\nnext")]
    first, second = ([*view.blocks_from(0)] for view in views)
    assert views[0].fingerprint(first[1]) == views[1].fingerprint(second[1])
    assert views[0].parts(first[1]) == views[1].parts(second[1])
    assert views[0].fingerprint(first[0]) != views[1].fingerprint(second[0])
    assert views[0].parts(first[0])[-2:] == views[1].parts(second[0])[-2:]


@pytest.mark.parametrize("name", ["pieces", "text", "ids"])
def test_markup_in_the_text_and_the_names_stays_text(name):
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    tracks = [Track(split(each, MARKUP), "<img src=x>", 0) for each in ("words", "t5-small")]
    view = AlignedView(tracks, name)
    parser.feed("".join(view.parts(view.block_at(0))))
    assert {"span"} <= tags <= {"span", "b", "del"}


def test_reading_order():
    assert levels(["see", " עם", " 12", "3", " שם", ".", " end"], 0) == [0, 1, 2, 2, 1, 0, 0]
    assert levels(["עם", " ", "1", ",", "000", " ", "2", " go", " on", "."], 1) == [
        *[1, 1, 2, 2, 2, 1, 2, 2, 2, 1]
    ]
