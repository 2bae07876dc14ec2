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
from tokviz.models.prices import Rates, is_priced, tariff
from tokviz.tokenizers import catalogue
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
    estimated = next(model.key for model in models().values() if model.maker and is_priced(model))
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
    assert [(e.is_in_higher_tier, e.fits) for e in (plain, dear)] == [(False, True), (True, False)]


def test_an_edited_price_keeps_its_tiers_in_proportion():
    listed = tariff(models()["claude-sonnet-4.5"])
    doubled = listed.edited(Rates(input=6, cached=0.6, output=30))
    assert doubled.cost(300_000, 100, 900, "write") == 2 * listed.cost(300_000, 100, 900, "write")


def test_the_bill_does_not_depend_on_what_the_charts_are_against():
    against_hindi = Views(Study(), Options(tokenizer="gpt2", reference="hin_Deva"))
    assert against_hindi.panel("bill").finding == views().panel("bill").finding


@pytest.mark.parametrize(
    ("model", "hit", "miss"), [("gpt-4.1", "0.5", "2"), ("claude-haiku-4.5", "0.1", "1.25")]
)
def test_a_cached_prefix(model, hit, miss):
    found = bill(tariff(models()[model]), Workload(1_000, 1_000, 0, 0, 0.75), [(HINDI, 3)])
    assert found.total == Decimal(hit) * Decimal("0.75") + Decimal(miss) * Decimal("0.25")


def test_every_model_has_a_price_and_the_tokenizer_that_tiktoken_gives_it():
    for model in models().values():
        assert is_priced(model), model.key
        assert None not in tariff(model).rates._replace(cached=0)
        assert all(catalogue.find(name).is_subword for name in model.tokenizers)
        if model.prices[0] == "openai":
            entry = catalogue.find(model.prices[1])
            assert entry is None if model.maker else model.tokenizers == (entry.name,)


def test_a_model_with_no_public_tokenizer_is_a_range_and_ranked_apart():
    page = views(model="claude-sonnet-4.5")
    totals = [each.total for each in page.pricing.quote.bills]
    assert (len(set(totals)), totals) == (5, sorted(totals))
    panel = page.panel("bill")
    assert f"${totals[0]:,.0f} to ${totals[-1]:,.0f}" in panel.finding
    assert "GPT-4o, Llama 3" in panel.caveats[0]
    exact, apart = page.panel("models").html.split("No public tokenizer")
    assert ("Claude" in exact, "Claude" in apart, "GPT-4.1" in apart) == (False, True, False)
    with pytest.raises(TokenizerError, match=r"No exact count exists.*Anthropic has not published"):
        load("claude-sonnet-4-5")


def test_what_cannot_be_represented_or_does_not_fit_is_not_recommended():
    prices = {"custom": {"input": "0.001", "output": "0.001"}}
    page = views("t5-small", model="custom", prices=prices, input="3k")
    assert "no bill" in page.panel("bill").finding
    panel = page.panel("models")
    assert "your model" not in panel.html
    assert ". GPT-4<" not in panel.html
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
