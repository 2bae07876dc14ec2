import re
from dataclasses import replace

import pytest

from tests.support import engine, split
from tokviz.features.glitch.candidates import list_html, records
from tokviz.features.glitch.clouds import indicator_panel
from tokviz.features.glitch.effect import effect_panel, scan_panel
from tokviz.features.glitch.search import matches
from tokviz.features.glitch.subject import shipped
from tokviz.models.weights import BUILT_IN


def subject(name):
    return replace(shipped(name), engine=engine(name))


def test_everyday_text_has_no_candidates():
    text = "Honestly, the cat sat in the garden of the house, and slept.\nIt was 9:30."
    for name in BUILT_IN:
        assert scan_panel(subject(name), split(name, text)).finding.startswith("None")


def test_the_finding_follows_the_figures():
    gpt2 = subject("gpt2")
    assert "misleads" in indicator_panel(gpt2, "indicator", 0).finding
    measures = gpt2.survey.measures | {"norm": gpt2.survey.measures["unused"]}
    agreeing = replace(gpt2, survey=replace(gpt2.survey, measures=measures))
    assert "agrees" in indicator_panel(agreeing, "indicator", 0).finding
    assert "weak" in indicator_panel(subject("smollm2"), "indicator", 0).caveats[0]


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("ranking", ["indicator", "norm", "centroid"])
def test_the_effect_shows_the_lists_candidates_even_without_the_vocabulary(name, ranking):
    choices = (ranking, "ordinary")
    panel = effect_panel(shipped(name), name, *choices)
    assert panel == effect_panel(subject(name), name, *choices)
    tried, listed = (
        re.findall(r'data-token="(\d+)"', html)
        for html in (panel.html, list_html(subject(name), *choices))
    )
    assert tried[::2] == listed[:50]


def test_a_list_without_answers_borrows_none():
    panel = effect_panel(shipped("gpt2"), "gpt2", "norm", "byte")
    assert "data-token" not in panel.html
    assert "tokviz glitch gpt2 --verify --rank-by norm --category byte" in panel.html


def test_search_by_text_id_and_byte():
    found = [matches(subject("gpt2"), query)[0] for query in ("100", "#100", "43453", "0xF5")]
    assert found == [3064, 100, 43453, 177]


def test_the_indicator_field_is_the_indicator_under_any_ranking():
    by_norm, usual = (records(shipped("gpt2"), [379], ranking) for ranking in ("norm", "indicator"))
    assert by_norm == usual
