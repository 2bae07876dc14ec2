import re
from dataclasses import replace

import pytest

from tests.support import engine, split
from tokviz.features.glitch.model import matches, shipped
from tokviz.features.glitch.options import Options
from tokviz.features.glitch.plots import indicator_panel
from tokviz.features.glitch.tables import effect_panel, list_html, records, scan_panel
from tokviz.models.weights import BUILT_IN


def with_vocabulary(name):
    return shipped(name, engine(name))


def test_everyday_text_has_no_candidates():
    text = "Honestly, the cat sat in the garden of the house, and slept.\nIt was 9:30."
    for name in BUILT_IN:
        assert scan_panel(with_vocabulary(name), split(name, text)).finding.startswith("None")


def test_the_finding_follows_the_figures():
    gpt2 = with_vocabulary("gpt2")
    assert "misleads" in indicator_panel(gpt2, "indicator", 0).finding
    measures = gpt2.survey.measures | {"norm": gpt2.survey.measures["unused"]}
    agreeing = replace(gpt2, survey=replace(gpt2.survey, measures=measures))
    assert "agrees" in indicator_panel(agreeing, "indicator", 0).finding
    assert "weak" in indicator_panel(with_vocabulary("smollm2"), "indicator", 0).caveats[0]


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("ranking", ["indicator", "norm", "centroid"])
def test_the_effect_shows_the_lists_candidates_even_without_the_vocabulary(name, ranking):
    options = Options(model=name, rank=ranking)
    panel = effect_panel(shipped(name), options)
    assert panel == effect_panel(with_vocabulary(name), options)
    tried, listed = (
        re.findall(r'data-token="(\d+)"', html)
        for html in (panel.html, list_html(with_vocabulary(name), ranking, "ordinary"))
    )
    assert tried[::2] == listed[:50]


def test_a_list_without_answers_borrows_none():
    panel = effect_panel(shipped("gpt2"), Options(rank="norm", category="byte"))
    assert "data-token" not in panel.html
    assert "tokviz glitch gpt2 --verify --rank-by norm --category byte" in panel.html


def test_search_by_text_id_and_byte():
    found = [
        matches(with_vocabulary("gpt2"), query)[0] for query in ("100", "#100", "43453", "0xF5")
    ]
    assert found == [3064, 100, 43453, 177]


def test_the_indicator_field_is_the_indicator_under_any_ranking():
    by_norm, usual = (records(shipped("gpt2"), [379], ranking) for ranking in ("norm", "indicator"))
    assert by_norm == usual
