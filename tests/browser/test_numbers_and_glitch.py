import threading
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from devtools.harness import running_server, settle
from tests import checkpoints as toy
from tests.browser.keys import pick_option
from tests.browser.panel_page import PanelPage
from tests.support import MARKUP, need


@pytest.fixture
def visit(new_tab, server):
    need("gpt2")
    return lambda path, **query: new_tab(PanelPage).follow(
        f"{server.url}/{path}?{urlencode(query, doseq=True)}"
    )


def hover_middle(app):
    box = app.chart.bounding_box()
    app.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.55, steps=4)
    return app.chart.locator(".hovertext")


def test_typed_numbers_line_up_by_place_value(visit, new_tab):
    app = visit("numbers", tokenizer=["gpt2", "gpt-4"])
    app.fill(Numbers="1234567\n12,345.5\n7")
    settle(app.page)  # The answer to an earlier key has the same finding and first row.
    app.expect_finding("a token of 1234567 cuts across")
    first = app.figures.locator("tbody tr").first
    expect(first.locator(".tv-t")).to_have_text(["123", "45", "67", "123", "456", "7"])
    numbers = app.figures.locator("td:first-child .tv-number")
    ones = [
        numbers.nth(row).locator("i:not(.tv-thousand)").nth(at) for row, at in enumerate((6, 4, 0))
    ]
    lefts = [each.bounding_box()["x"] for each in ones]
    assert max(lefts) - min(lefts) < 1
    app.switch("With commas")
    app.expect_finding("No token here cuts across")
    new_tab(PanelPage).follow(app.share_link()).expect_finding("No token here cuts across")


def test_the_map_the_years_and_a_product(visit):
    app = visit("numbers", tokenizer=["gpt2", "cl100k_base"], view="map")
    app.expect_finding(
        "GPT-2 holds 907 of the integers 0 to 9,999 as one token, and first splits 521"
    )
    expect(hover_middle(app)).to_contain_text("|")
    assert "GPT-2,521,2,5|21" in app.download("CSV").decode()
    pick_option(app.page.get_by_label("Tokenizer to map"), "cl100k_base")
    pick_option(app.page.get_by_label("Colour by"), "pattern")
    app.switch("Leading space")
    app.fill(To="100000")
    expect(app.alert).to_contain_text("up to 100,000 integers")
    app.fill(To="99,999")
    expect(app.chart.locator(".legendtext")).to_have_text(
        ["1 token (1,000)", "3+1 (9,000)", "3+2 (90,000)"]
    )
    for tab, finding in {
        "Years": "GPT-2 holds",
        "Length": "4 under GPT-4",
        "Formats": "Commas turn",
    }.items():
        app.open(tab)
        app.expect_finding(finding)
    app.open("Arithmetic")
    app.fill(First_number="9" * 18, Second_number="9" * 18)
    pick_option(app.page.get_by_label("Operation"), "product")
    expect(app.figures.locator("figure").first).to_contain_text(str((10**18 - 1) ** 2))


def test_gpt2s_candidates(visit, new_tab):
    app = visit("glitch")
    detail = app.page.get_by_test_id("detail")
    app.expect_finding("the smallest belong to “\xa0at”, “\xa0in” and “\xa0on”")
    expect(app.page.get_by_test_id("fame")).to_contain_text("ranks 208")
    app.open("Norm and indicator")
    drawn = "document.querySelector('.js-plotly-plot').data.map(t => [t.type, t.x.length])"
    kinds, sizes = zip(*app.page.evaluate(drawn), strict=True)
    assert (set(kinds), sum(sizes)) == ({"scattergl"}, 50_257)
    expect(hover_middle(app)).to_contain_text("Id ")
    app.fill(Search_tokens="SolidGoldMagikarp")
    expect(detail).to_contain_text("ranks 208 of 49,784")
    expect(app.chart.locator(".annotation").last).to_contain_text("SolidGoldMagikarp")
    app.open("Effect")
    app.expect_finding("Asked to repeat its top 50")
    app.figures.get_by_role("button", name="quickShip").click()
    expect(detail).to_contain_text("ranks 3 of")
    pick_option(app.page.get_by_label("Category"), "partial")
    assert app.download("CSV").decode().count(",partial,") == 216
    app.open("Scan a prompt")
    app.fill(Text=f"{MARKUP}\nHi RandomRedditor")
    app.expect_finding("1 of this prompt’s")
    other = new_tab(PanelPage).follow(app.share_link())
    expect(other.figures.locator(".tv-suspect")).to_have_text([" RandomRedditor"])
    expect(other.figures).to_contain_text(MARKUP)


def test_with_nothing_downloaded_then_a_hub_model(mirror, empty_machine, new_tab):
    sending, carry_on = threading.Event(), threading.Event()

    def slowly(stream, body):
        sending.set()
        carry_on.wait(60)
        stream.write(body)

    toy.serve(mirror, toy.model_files(), slowly)
    with running_server() as server:
        app = new_tab(PanelPage).follow(f"{server.url}/numbers")
        expect(app.notice("Cannot load gpt2")).to_be_visible()
        expect(app.figures.locator("thead strong")).to_have_text(["GPT-4", "Mistral v1"])
        app.follow(f"{server.url}/glitch")
        candidates = app.page.get_by_test_id("candidates")
        expect(candidates).to_contain_text("InstoreAndOnline")
        expect(app.notice("shown by id alone")).to_be_visible()

        app.choose("owner/toy")
        expect(app.page.get_by_text("272 rows of 16 numbers")).to_be_visible()
        download = app.page.get_by_role("button", name="Download 17 KB")
        download.click()
        assert sending.wait(30)
        expect(app.page.get_by_text("Downloading")).to_be_visible()
        app.click("Effect")
        app.click("Cancel")
        expect(app.page.get_by_text("Stopped")).to_be_visible()
        carry_on.set()
        assert list(empty_machine.rglob("embeddings*")) == []
        app.click("Start again")
        expect(candidates.get_by_role("button").first).to_have_text("zq")
        app.open("Method")
        expect(app.figures).to_contain_text("ids 245 to 255; Padding: ids 263 to 271")
