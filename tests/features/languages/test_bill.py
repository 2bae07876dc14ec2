import io
import json
import re
from decimal import Decimal

import openpyxl
import pytest
from genai_prices import Usage, calc_price

from tests.support import engine
from tokviz import InputError, TokenizerError, load
from tokviz.features.languages import downloads
from tokviz.features.languages.bill import Portion, bill
from tokviz.features.languages.options import Options, Workload
from tokviz.features.languages.premium_panels import facts_html
from tokviz.features.languages.study import Study
from tokviz.features.languages.tally import tally
from tokviz.features.languages.views import Views
from tokviz.models.listing import models
from tokviz.models.prices import Call, Rates, tariff
from tokviz.translations.own_text import from_typed
from tokviz.translations.parallel import unpack
from tokviz.translations.registry import known

ENGLISH, HINDI = (Portion(known()[code], 50) for code in ("eng_Latn", "hin_Deva"))


def views(tokenizer="cl100k_base", **money):
    return Views(Study(), Options(tokenizer=tokenizer, **money))


def own_views(boxes=None, unticked=(), **money):
    """Under the Bytes tokenizer, French has a premium of 2 and German of 3."""
    text = from_typed(boxes or [("en", "a"), ("fr", "aa"), ("de", "aaa")])
    study = Study(text, "your text")
    tallies = {code: tally(engine("bytes"), unpack(each)) for code, each in text.columns.items()}
    study.add("bytes", "Bytes", tallies)
    money |= {"model": "custom", "prices": {"custom": {"input": "2", "output": "8"}}}
    return Views(study, Options(tokenizer="bytes", unticked=unticked, **money))


def mix_of(**shares):
    return ",".join(f"{code}:{share}" for code, share in shares.items())


def handed_over(page):
    """The report's HTML and the workbook."""
    book = openpyxl.load_workbook(io.BytesIO(downloads._workbook(page)))
    return json.loads(downloads._report(page, None))["html"], book


@pytest.mark.parametrize("mix", [None, mix_of(eng_Latn=34, fra_Latn=33, deu_Latn=33)])
def test_a_mix_that_was_not_entered_is_called_an_example(mix):
    page = own_views(mix=mix, requests="5,000", premiums="custom:fra_Latn:4")
    report, book = handed_over(page)
    said = [
        "an example mix costs" in page.panel("bill").finding,
        "For an example mix" in page.panel("models").finding,
        "The language mix is an example." in report,
        "example" in dict(book["Assumptions"].values)["Language mix"],
        *(
            dict(zip(*list(book[n].values)[:2], strict=True))["example_mix"]
            for n in ("Bill", "Models")
        ),
    ]
    assert said == [mix is None] * 6


@pytest.mark.parametrize("mix", [None, mix_of(eng_Latn=40, fra_Latn=40, deu_Latn=20)])
def test_an_unticked_column_is_never_billed(mix):
    page = own_views(unticked=["deu_Latn"], mix=mix)
    assert "costs $3,700 a month" in page.panel("bill").finding
    report, book = handed_over(page)
    assert [row[4] for row in book["Bill"].values] == ["name", "English", "French"]
    assert ("Unticked, and so not billed: German." in report) == bool(mix)


def test_an_unticked_language_may_be_missing_from_the_next_upload():
    page = own_views(unticked=["hin_Deva"], mix=mix_of(eng_Latn=40, fra_Latn=40, hin_Deva=20))
    assert "costs $3,700 a month" in page.panel("bill").finding


def test_the_rows_of_an_estimate_add_up_to_both_ends_of_its_total():
    estimated = next(model.key for model in models().values() if model.has_proxies)
    mix = mix_of(eng_Latn=20, deu_Latn=20, hin_Deva=20, jpn_Jpan=20, zho_Hans=20)
    html = views(model=estimated, mix=mix).panel("bill").html
    rows = [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in html.split("<tr")[2:]]
    costs = [[int(re.sub(r"\D", "", end)) for end in row[5].split(" to ")] for row in rows]
    for end in (0, -1):
        assert sum(cost[end] for cost in costs[:-1]) == pytest.approx(costs[-1][end], abs=2)


def test_a_mix_with_a_language_that_the_text_lacks_has_no_bill_but_a_report():
    page = own_views(mix=mix_of(eng_Latn=50, hin_Deva=50, jpn_Jpan=0))
    with pytest.raises(InputError, match="The mix has Hindi, which your text lacks"):
        page.panel("bill")
    report, book = handed_over(page)
    assert ("There is no bill" in report, "Bill" in book) == (True, False)


def test_a_typed_premium_applies_to_its_model_alone():
    plain, edited = (
        {each.model.key: each for each in views(model="gpt-4o", premiums=typed).pricing.quotes}
        for typed in ("", "gpt-4.1:hin_Deva:9")
    )
    assert [key for key in plain if plain[key].bills != edited[key].bills] == ["gpt-4.1"]
    assert edited["gpt-4.1"].model.title == "GPT-4.1 (your premiums)"


def test_figures_side_by_side_are_of_the_same_sentences():
    page = own_views([("en", "aa\nb b b b b b"), ("fr", "aaaa"), ("de", "a\nb")])
    assert "<td>4 against 2</td>" in page.panel("table").html
    french = page.selection.premiums("bytes")["fra_Latn"]
    assert "per word</bdi></th><td>2.00</td><td>4.00<" in facts_html(
        page.selection, "bytes", french
    )


def test_the_worked_bill():
    prices = tariff(models()["gpt-4o"]).edited(Rates(input=2, output=8))
    found = bill(prices, Workload(1_000_000, 500, 100, 200), [(ENGLISH, 1), (HINDI, 3)])
    assert (found.total, found.baseline) == (4_600, 2_800)
    assert [line.surcharge for line in found.lines] == [0, 1_800]
    assert [line.room for line in found.lines] == [127_500, 42_500]


def test_a_premium_can_push_a_request_into_a_higher_tier_or_out_of_the_window():
    prices = tariff(models()["claude-sonnet-4.5"]).edited(Rates(input=3))
    plain, dear = bill(prices, Workload(2, 0, 100_000, 100), [(ENGLISH, 1), (HINDI, 3)]).lines
    usage = Usage(input_tokens=300_000, output_tokens=300)
    assert dear.cost == calc_price(usage, "claude-sonnet-4-5", provider_id="anthropic").total_price
    assert dear.cost > 3 * plain.cost
    assert [line.fits for line in (plain, dear)] == [True, False]


def test_an_edited_price_keeps_its_tiers_in_proportion():
    listed = tariff(models()["claude-sonnet-4.5"])
    doubled = listed.edited(Rates(input=6, cached=0.6, output=30))
    assert doubled.cost(call := Call(300_000, 100, 9_000)) == 2 * listed.cost(call)


def test_the_bill_does_not_depend_on_what_the_charts_are_against():
    against_hindi = Views(Study(), Options(tokenizer="gpt2", reference="hin_Deva"))
    assert against_hindi.panel("bill").finding == views().panel("bill").finding


@pytest.mark.parametrize(
    ("model", "hit", "miss"), [("gpt-4.1", "0.5", "2"), ("claude-haiku-4.5", "0.1", "1.25")]
)
def test_a_cached_prefix(model, hit, miss):
    found = bill(tariff(models()[model]), Workload(200, 5_000, 0, 0, 0.75), [(HINDI, 3)])
    assert found.total == Decimal(hit) * Decimal("0.75") + Decimal(miss) * Decimal("0.25")


def test_a_short_prefix_is_not_cached():
    plain, cached = (views(cached=share).panel("bill") for share in ("0", "90"))
    assert plain.finding == cached.finding
    assert "has 500 tokens, and this model caches only from 1,024" in cached.caveats[0]


def test_batch_prices_halve_the_bill():
    assert views().pricing.quote.cost == 2 * views(batch=True).pricing.quote.cost


def test_the_ranking_counts_the_same_text_in_each_models_own_tokens():
    page = views(model="gpt-4o-2024-08-06", mix=mix_of(eng_Latn=100))
    quotes = {each.model.key: each for each in page.pricing.ranked}
    ours, claude = (
        page.selection.premiums(name)["eng_Latn"].tokens for name in ("o200k_base", "claude-v4.7")
    )
    assert claude / ours == pytest.approx(1.56, abs=0.03)
    assert quotes["gpt-4o"].cost == 3_500
    # Claude Sonnet 5 costs $2 and $10 a million, so 600 and 200 tokens of its own would be $3,200.
    assert float(quotes["claude-sonnet-5"].cost) == pytest.approx(3_200 * claude / ours)
    change = quotes["claude-sonnet-5"].change_from(quotes["gpt-4o"])
    assert float(change.from_tokens) == pytest.approx(3_200 * (claude / ours - 1))
    assert change.from_price == -300
    assert list(quotes) == sorted(quotes, key=lambda key: quotes[key].cost)


def test_claude_has_one_figure_and_grok_a_range_over_named_proxies():
    claude, grok = (views(model=name) for name in ("claude-sonnet-4-5", "grok-4.7"))
    assert len(claude.pricing.quote.bills) == 1
    assert "an estimated" in claude.panel("bill").finding
    assert ["ctok" in each for each in claude.panel("bill").caveats] == [True]
    totals, panel = [each.total for each in grok.pricing.quote.bills], grok.panel("bill")
    assert (len(set(totals)), totals) == (5, sorted(totals))
    assert f"${totals[0]:,.0f} to ${totals[-1]:,.0f}" in panel.finding
    assert "GPT-4o, GPT-4, Llama 3" in panel.caveats[0]
    with pytest.raises(TokenizerError, match=r"No exact count exists.*xAI has not published"):
        load("x-ai/grok-4.7")


def test_what_cannot_be_represented_or_does_not_fit_is_not_recommended():
    prices = {"custom": {"input": "0.001", "output": "0.001"}}
    page = views("t5-small", model="custom", prices=prices, input="3k")
    assert "no bill" in page.panel("bill").finding
    panel = page.panel("models")
    assert not re.search(r"\. (your model|GPT-4)[<]", panel.html)
    assert [line.rpartition(": ")[2] for line in panel.caveats[1:]] == ["GPT-4.", "your model."]


@pytest.mark.parametrize("typed", ["2,500,000", "2 500 000", "25,00,000", "2.5m", "２５００ｋ"])
def test_numbers_as_people_type_them(typed):
    assert views(requests=typed).pricing.workload.requests == 2_500_000


@pytest.mark.parametrize("typed", ["-5", "1,5", "1.000", "1.5", "nan", "1e999", "9" * 30, "."])
def test_an_unclear_number_is_refused_by_name(typed):
    with pytest.raises(InputError, match="Requests a month is"):
        views(requests=typed).panel("bill")


def test_shares_that_miss_100_are_proportions():
    halves, parts = (
        views(mix=mix_of(eng_Latn=share, hin_Deva=share)).panel("bill") for share in ("50%", "3")
    )
    assert (halves.finding, halves.caveats) == (parts.finding, [])
    assert "add up to 6," in parts.caveats[0]
