from dataclasses import replace

from tests.support import engine, split
from tokviz.analysis.glitch.search import matches
from tokviz.analysis.glitch.subject import BUILT_IN, shipped
from tokviz.render.glitch.candidates import records
from tokviz.render.glitch.clouds import indicator_panel
from tokviz.render.glitch.effect import effect_panel, scan_panel


def subject(name):
    return replace(shipped(name), engine=engine(name))


def test_everyday_text_has_no_candidates():
    text = "Honestly, the cat sat in the garden of the house, and slept.\nIt was 9:30."
    for name in BUILT_IN:
        assert scan_panel(subject(name), split(name, text), "indicator").finding.startswith("None")


def test_the_finding_follows_the_figures():
    gpt2 = subject("gpt2")
    assert "misleads" in indicator_panel(gpt2, "indicator", 0).finding
    measures = gpt2.survey.measures | {"norm": gpt2.survey.measures["unused"]}
    agreeing = replace(gpt2, survey=replace(gpt2.survey, measures=measures))
    assert "agrees" in indicator_panel(agreeing, "indicator", 0).finding
    assert "weak" in indicator_panel(subject("smollm2"), "indicator", 0).caveats[0]


def test_the_effect_reads_the_same_without_the_vocabulary():
    assert effect_panel(shipped("gpt2"), "gpt2") == effect_panel(subject("gpt2"), "gpt2")


def test_search_by_text_id_and_byte():
    found = [matches(subject("gpt2"), query)[0] for query in ("100", "#100", "43453", "0xF5")]
    assert found == [3064, 100, 43453, 177]


def test_the_indicator_field_is_the_indicator_under_any_ranking():
    by_norm, usual = (records(shipped("gpt2"), [379], ranking) for ranking in ("norm", "indicator"))
    assert by_norm == usual
