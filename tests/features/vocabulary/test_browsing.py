import numpy as np
import pytest

from tests.support import engine
from tokviz import InputError
from tokviz.features.vocabulary import patterns
from tokviz.features.vocabulary.index import KINDS, SCRIPTS, build_index
from tokviz.features.vocabulary.make_up import overlap
from tokviz.features.vocabulary.search import Query, search
from tokviz.features.vocabulary.sizes import KNOWN_SHAPES, Shape, abridged, calculator_panel
from tokviz.features.vocabulary.vectors import position_scheme


@pytest.fixture(scope="module")
def indexes():
    return {
        name: build_index(engine(name), name, name)
        for name in ("gpt2", "mistral-v1", "bert-base-uncased")
    }


def found(index, *query, **filters):
    return [index.pieces[row] for row in search(index, Query(*query, **filters))]


@pytest.mark.parametrize(
    ("name", "piece", "kind", "script", "length"),
    [
        ("gpt2", "Ġthe", "word", "Latin", 4),
        ("gpt2", "Ġ2017", "digits", "", 5),
        ("gpt2", "ĊĊ", "whitespace", "", 2),
        ("gpt2", "();", "code", "", 3),
        ("gpt2", "'s", "word", "Latin", 2),
        ("gpt2", "à¤", "fragment", "", 2),
        ("gpt2", "<|endoftext|>", "special", "", 13),
        ("mistral-v1", "<0x41>", "fragment", "", 1),
        ("mistral-v1", "ि", "word", "Devanagari", 1),
        ("bert-base-uncased", "##ing", "word", "Latin", 3),
        ("bert-base-uncased", "[unused5]", "special", "", 9),
        ("bert-base-uncased", "!", "symbol", "", 1),
    ],
)
def test_an_entry_is_found_by_its_piece_and_described(indexes, name, piece, kind, script, length):
    index = indexes[name]
    row = search(index, Query(piece))[0]
    described = (list(KINDS)[index.kinds[row]], SCRIPTS[index.scripts[row]], index.lengths[row])
    assert (index.pieces[row], *described) == (piece, kind, script, length)


def test_searching_by_text_id_and_pattern(indexes):
    gpt2 = indexes["gpt2"]
    assert len(gpt2) == 50_257
    assert found(gpt2, "magikarp") == ["Magikarp", "GoldMagikarp", "ĠSolidGoldMagikarp"]
    assert found(gpt2, "262, 0-1 50,256", "id") == ["!", '"', "Ġthe", "<|endoftext|>"]
    assert found(gpt2, "262,263", "id") == ["Ġthe", "er"]
    assert found(gpt2, "·the")[0] == "Ġthe"
    assert len(found(gpt2, r"^\d$", "pattern")) == 10
    assert found(gpt2, "magikarp", shortest=13) == ["ĠSolidGoldMagikarp"]
    assert found(gpt2, script="Devanagari", kind="word") == ["à¤¾"]
    for query, message in [
        (Query("a", "id"), "not an id"),
        (Query("(", "pattern"), "not a regular"),
    ]:
        with pytest.raises(InputError, match=message):
            search(gpt2, query)


def test_a_pathological_pattern_times_out(indexes, monkeypatch):
    monkeypatch.setattr(patterns, "PATTERN_SECONDS", 0.5)
    with pytest.raises(InputError, match="was stopped"):
        found(indexes["gpt2"], r"^(.|.|..)*(?<=\1\1\0)", "pattern")


def test_overlap_goes_by_text_whatever_the_marker(indexes):
    gpt2, bert = indexes["gpt2"], indexes["bert-base-uncased"]
    alone, both, _ = overlap(gpt2, bert)
    shared = {gpt2.pieces[row] for row in both}
    assert {"Ġthe", "ing", "!"} <= shared
    assert "ĠThe" not in shared
    assert len(both) + len(alone) == 50_256
    assert len(overlap(bert, gpt2)[1]) == len(shared)
    assert np.size(overlap(gpt2, gpt2)[2]) == 0


@pytest.mark.parametrize("name", ["words", "characters"])
def test_what_has_no_vocabulary_to_browse_says_so(name):
    with pytest.raises(InputError, match="Choose another"):
        build_index(engine(name), name, name)


def test_the_calculator():
    findings = [
        calculator_panel(Shape("", n, 4_096, False, 0), "16").finding for n in (32_000, 128_256)
    ]
    assert findings == ["32,000 × 4,096 is 131 M parameters", "128,256 × 4,096 is 525 M parameters"]
    # As the models' makers count them.
    totals = [124_439_808, 134_515_008, 6_738_415_616, 8_030_261_248, 70_553_706_496]
    assert [shape.parameters + shape.rest for shape in KNOWN_SHAPES] == totals
    assert [*map(abridged, (0.5, 999, 999_999, 1_050_673_152))] == ["0.5", "999", "1 M", "1.05 B"]


def test_position_schemes():
    configs = [{"model_type": kind} for kind in ("gpt2", "marian", "t5", "new")] + [
        {"rope_theta": 1}
    ]
    learned, sinusoidal, bias, unknown, rotary = map(position_scheme, configs)
    for scheme, word in [
        (learned, "learned"),
        (sinusoidal, "sines"),
        (bias, "bias"),
        (rotary, "rotary"),
    ]:
        assert word in scheme
    assert unknown is None
