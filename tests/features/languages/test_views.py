import json
import re
from typing import get_args

import plotly.graph_objects as go
import pytest

from tests.sessions import export
from tests.support import MARKUP, engine
from tokviz.features.languages.options import Options, View
from tokviz.features.languages.study import Study
from tokviz.features.languages.tally import tally
from tokviz.features.languages.tokenizer_panels import averages
from tokviz.features.languages.views import Views
from tokviz.translations.own_text import from_typed
from tokviz.translations.parallel import unpack
from tokviz.translations.registry import known

STUDY = Study()


def views(tokenizer="cl100k_base", **choices):
    return Views(STUDY, Options(tokenizer=tokenizer, **choices))


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"languages": ""},
        {"languages": MARKUP, "reference": "shn_Mymr", "focus": "nope"},
        {"tokenizer": "t5-small", "before": "t5-small", "languages": "zho_Hans"},
        {"tokenizer": "t5-small", "after": "t5-small", "reference": "zho_Hans"},
    ],
)
def test_every_view_has_a_finding_and_a_chart_that_plotly_accepts(choices):
    for view in set(get_args(View)) - {"sentence"}:
        panel = views(**choices).panel(view)
        assert panel.finding
        assert not re.search(r"\b(None|nan|inf)\b", panel.finding + panel.basis + panel.html)
        if panel.chart:
            plain = re.sub(r'"@\w+"', '"red"', json.dumps(panel.chart, allow_nan=False))
            assert go.Figure(json.loads(plain)).data


def test_a_language_that_is_lost_has_no_bar_rank_or_average():
    page = views("t5-small", languages="zho_Hans,deu_Latn,fra_Latn", before="t5-small")
    bars = page.panel("premium").chart["data"][0]
    assert bars["customdata"] == ["fra_Latn", "deu_Latn", "eng_Latn", "zho_Hans"]
    assert bars["x"][-1] is None
    assert list(averages(page.selection, ["t5-small", "gpt2"])) == ["gpt2"]
    assert "of 2 languages" in page.panel("generations").finding
    assert "Chinese" not in json.dumps(page.panel("speakers").chart)
    headline = views("t5-small").panel("premium").finding
    assert headline == "T5 cannot represent Chinese (Simplified): 87% of its text is lost"


def test_a_flaw_of_the_corpus_is_told_beside_its_language():
    assert views().panel("premium").caveats == []
    assert len(views(languages=",".join(known())).panel("premium").caveats) == 2


def test_the_csv_begins_with_the_commands_columns():
    lines = export("languages", "csv").splitlines()
    assert lines[0] == (
        "\ufefftokenizer,language,name,tokens,premium,low,high,lost_share,reliable,reference,"
        "reference_tokens,sentences,left_out,tokens_per_word,characters_per_token,bytes_per_token,"
        "fragment_share,speakers"
    )
    assert lines[3].startswith("cl100k_base,hin_Deva,Hindi,253044,4.775947,")


def test_a_language_with_few_sentences_does_not_take_the_headline():
    text = from_typed([("en", "ab\n" * 40), ("fr", "abc\n" * 40), ("th", "กขค\nกข")])
    study = Study(text, "your text")
    counts = {code: tally(engine("bytes"), unpack(c)) for code, c in text.columns.items()}
    study.add("bytes", "Bytes", counts)
    page = Views(study, Options(tokenizer="bytes"))
    assert page.panel("premium").finding.startswith("French takes 1.5×")
    heat = page.panel("heat")
    assert ("up to 40 sentences" in heat.basis, "Thai (2)" in heat.caveats[-1]) == (True, True)


def test_a_tall_chart_is_printed_in_pages_that_hold_every_row():
    pages = json.loads(export("languages", "html", languages=",".join(known())))["charts"][:6]
    ranges = [page["layout"]["yaxis"]["range"] for page in pages]
    assert [end for end, _ in ranges[:-1]] == [start for _, start in ranges[1:]]
    assert (len(ranges), ranges[0][1], ranges[-1][0]) == (6, -0.5, 203.5)
