import io
import json
import threading
from importlib.metadata import version
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import expect

from devtools.harness import running_server
from tests.browser.panel_page import LanguagesPage
from tests.support import MARKUP, eventually, flores_sentences, need, split, workers_rest

HINDI = "Hindi takes 4.8× the tokens of English under GPT-4"


@pytest.fixture
def languages(new_tab, server):
    return lambda **query: new_tab(LanguagesPage).visit(server.url, **query)


def select(app, label, option):
    """Open the list, type the option's name and press Enter."""
    field = app.page.get_by_label(label, exact=True)
    field.click()
    app.page.keyboard.type(option)
    app.page.keyboard.press("Enter")


def test_with_no_corpus_and_no_network(mirror, new_tab):
    asked, carry_on = threading.Event(), threading.Event()

    def stalling(handler):
        handler.answer(200, {"Content-Length": "1000000"}, bytes(500_000))
        asked.set()
        carry_on.wait(60)

    with running_server() as server:
        app = new_tab(LanguagesPage).visit(server.url)
        expect(app.finding).to_have_text(HINDI)
        expect(app.rows).to_have_count(15)
        expect(app.chart.locator(".xerror")).to_have_count(14)
        expect(app.chart).to_be_in_viewport(ratio=0.99)
        expect(app.page.get_by_test_id("sample")).to_contain_text("model-translated")
        for tab, finding in {
            "Heat map": "under XLM-RoBERTa",
            "Generations": "From GPT-4 to GPT-4o",
            "Speakers": "at least twice",
            "Bill": "$2,800 all in English",
            "Models": "is cheapest",
            "Method": "How these figures",
            "Sentence": "in 15 languages",
        }.items():
            app.open(tab)
            app.expect_finding(finding)
        assert mirror.requests == []

        app.open("Real sentences")
        app.click("Download 25.6 MB")
        expect(app.alert).to_contain_text("answered 404")
        mirror.files["/flores200_dataset.tar.gz"] = stalling
        app.click("Try again")
        assert asked.wait(30)
        expect(app.page.get_by_text("Downloading FLORES-200")).to_be_visible()
        app.click("Cancel")
        app.click("Use the phrasebook")
        app.expect_finding("in 15 languages")
        carry_on.set()


def test_choosing_languages_and_a_link_that_restores_them(languages, new_tab):
    app = languages()
    app.chart.locator(".bars .point").first.click(force=True)
    app.expect_finding("Telugu takes 8.3×")
    app.click("15 languages")
    select(app, "Script", "Myanmar")
    app.click("Only these 2")
    app.page.get_by_label("Script", exact=True).press("Home")
    app.fill(Search_languages="fiji melanesia")
    app.page.get_by_role("checkbox", name="Fijian").check()
    expect(app.rows).to_have_text(["Shan", "Burmese", "Fijian", "English"])
    app.page.keyboard.press("Escape")
    select(app, "Reference language", "Burmese")
    app.expect_finding("the tokens of Burmese")
    select(app, "Headline language", "Shan")
    app.choose("Llama 4")
    app.expect_finding("the tokens of Burmese under Llama 4")
    other = new_tab(LanguagesPage).follow(app.share_link())
    expect(other.finding).to_have_text(app.finding.inner_text())
    other.page.reload()
    expect(other.rows).to_have_text(app.rows.all_text_contents())


def test_the_worked_bill(languages, new_tab):
    app = languages(view="bill", model="gpt-4o", mix="eng_Latn:50")
    expect(app.page.get_by_test_id("price-source")).to_contain_text(version("genai-prices"))
    expect(app.page.get_by_label("Input", exact=True)).to_have_value("2.5")
    app.page.get_by_label("Add a language to the mix").press_sequentially("Hindi\n")
    app.fill(Input="2", Output="8", Hindi_share="50", Hindi_premium="three")
    expect(app.alert).to_contain_text("The premium of Hindi on GPT-4o is “three”")
    app.fill(Hindi_premium="3")
    bill = "costs $4,600 a month, against $2,800 all in English"
    app.expect_finding(bill)
    expect(app.figures).to_contain_text("42,500 (33%)")
    new_tab(LanguagesPage).follow(app.share_link()).expect_finding(bill)
    assert ",hin_Deva,Hindi,500000,3,800,600,3200,1800,42500,true" in app.download("CSV").decode()


def test_a_premium_stays_with_its_model_and_a_link_can_be_undone(languages, server):
    app = languages(view="bill", model="gpt-4.1", mix="eng_Latn:50,hin_Deva:50:3")
    app.expect_finding("costs $4,600")
    app.page.get_by_role("button", name="Model: GPT-4.1").click()
    app.page.keyboard.type("gpt-4o")
    app.page.keyboard.press("Enter")
    expect(app.page.get_by_label("Hindi premium")).to_have_value("")
    select(app, "Add a language to the mix", "Thai")
    app.fill(Requests_a_month="7m", Thai_share="25")
    expect(app.figures).to_contain_text("1,400,000")
    typed = app.finding.inner_text()
    assert "premiums=gpt-4.1%3Ahin_Deva%3A3" in app.share_link()
    app.visit(server.url, view="bill").visit(server.url, view="bill", requests="5", fixed="9")
    app.expect_finding("an example mix")
    app.click("Restore mine")
    expect(app.finding).to_have_text(typed)
    expect(app.notice("was replaced")).to_have_count(0)


def test_a_mix_and_the_ticks_survive_every_change_of_source(languages):
    need("o200k_base")
    table = {"t.csv": "en,fr,de\nthe tea,le thé,der Tee\nmy cat,mon chat,meine Katze\n".encode()}
    app = languages()
    app.upload_files(table)
    app.click("3 languages")
    app.page.get_by_role("checkbox", name="German").uncheck()
    app.open("Bill")
    app.expect_finding("an example mix")
    app.fill(English_share="85", French_share="15")
    expect(app.figures).to_contain_text("150,000")
    bill = app.finding.inner_text()
    app.upload_files({"again.csv": table["t.csv"]})
    expect(app.basis).to_contain_text("again.csv")
    expect(app.rows).to_have_count(2)
    app.open("Bill")
    expect(app.finding).to_have_text(bill)
    app.open("FLORES-200")
    expect(app.rows).to_have_text(["English", "French"])
    expect(app.page.get_by_label("English share")).to_have_value("85")


def test_the_sentence_number_is_read_whole(languages):
    app = languages(view="sentence")
    for typed in ("2.5", "3x", "9"):
        app.fill(Sentence_number=typed)
        app.page.keyboard.press("Enter")
        expect(app.notice(f"There is no sentence “{typed}”")).to_contain_text("from 1 to 8")
    app.page.keyboard.press("ArrowUp")
    expect(app.basis).to_contain_text("Sentence 2 of 8")


def test_a_picker_says_why_grok_has_no_count(explore):
    app = explore()
    app.choose("Grok")
    expect(app.notice("No exact count exists for Grok")).to_contain_text("xAI has not")
    expect(app.page.get_by_role("option")).to_have_count(0)


def test_measuring_another_tokenizer_and_real_sentences(languages, server):
    english, hindi = (flores_sentences(2009)[code] for code in ("eng_Latn", "hin_Deva"))
    app = languages(view="sentence", real="1", sentence="2009", languages="hin_Deva")
    app.expect_finding(f"{len(split('cl100k_base', hindi[-1]))} in Hindi")
    app.click("Next sentence")
    expect(app.figures.locator(".tv-text")).to_have_text([english[0], hindi[0]])
    assert english[0] not in app.download("Report").decode()

    app.open("Premium")
    app.choose("characters")
    expect(app.page.get_by_text("Measuring FLORES-200 under Characters")).to_be_visible()
    app.page.wait_for_function("document.querySelector('.tv-status progress').value > 0")
    app.open("Method")
    app.page.reload()
    expect(app.notice("Measuring FLORES-200 under Characters goes on")).to_be_visible()
    app.click("Premium")
    app.click("Cancel")
    expect(app.page.get_by_text("Stopped")).to_be_visible()
    assert eventually(lambda: workers_rest(server.pid), 2)
    app.open("Table")
    app.click("Go on")
    counts = f"{sum(map(len, hindi)):,} tokens against {sum(map(len, english)):,}"
    expect(app.basis).to_contain_text(counts, timeout=120_000)


def test_own_text_typed_and_uploaded(languages, new_tab):
    need("o200k_base")
    app = languages()
    app.open("Your own text")
    app.choose("bytes")
    app.fill(Messages_1="ab\ncd\nef", Messages_2="अब\n\nकख")
    app.expect_finding("Hindi takes 3.0× the tokens of English under Bytes")
    expect(app.caveats).to_contain_text("translation: Hindi 1")
    new_tab(LanguagesPage).follow(app.share_link()).expect_finding("Hindi takes 3.0×")

    app.upload_files({"en.txt": b"a\nb\n", "fr.txt": b"a\n"})
    expect(app.notice("en.txt has 2 lines and fr.txt has 1")).to_be_visible()
    app.upload_files({"t.csv": "id;en;fr\n1;the;thé\n2;coffee;café\n".encode("utf-16")})
    app.expect_finding("French takes 1.00×")
    app.open("Bill")
    expect(app.basis).to_contain_text("2 sentences of t.csv")
    app.open("Premium")
    app.click("Type instead")
    expect(app.page.get_by_label("Messages 2")).to_have_value("अब\n\nकख")


def test_hand_over_keeps_users_text_as_text(languages, new_tab, tmp_path):
    need("o200k_base")
    label = "=A1 <b>x</b> $3 or $4"
    app = languages(typed=json.dumps([["English", "Hello there\nBye"], [label, f"{MARKUP}\nx"]]))
    expect(app.rows).to_have_text([label, "English"])
    assert app.download("PNG").startswith(b"\x89PNG")
    picture = "".join(ElementTree.fromstring(app.download("SVG")).itertext())
    assert app.finding.inner_text() in picture
    assert f"'{label}" in app.download("CSV").decode()
    book = openpyxl.load_workbook(io.BytesIO(app.download("XLSX")))
    assert book.sheetnames[:3] == ["Premiums", "Bill", "Models"]
    assert (book["Premiums"]["C2"].value, book["Premiums"]["C2"].data_type) == (label, "s")

    (tmp_path / "report.html").write_bytes(app.download("Report"))
    report = new_tab(offline=True, java_script_enabled=False).page
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator("h2").first).to_have_text(app.finding.inner_text())
    expect(report.locator(".tv-text").last).to_have_text(MARKUP)
    for part in ("Assumptions", "Method", "Credits"):
        expect(report.get_by_text(part, exact=True)).to_be_visible()
    assert {image.bounding_box()["height"] > 100 for image in report.locator("img").all()} == {True}


def test_the_chart_follows_the_theme_and_the_window(languages):
    app = languages()
    bar = app.chart.locator(".bars .point path").nth(2)
    expect(bar).to_have_css("fill", "rgb(67, 56, 202)")
    app.page.emulate_media(color_scheme="dark")
    expect(bar).to_have_css("fill", "rgb(143, 149, 255)")
    app.page.set_viewport_size({"width": 1100, "height": 768})
    app.page.wait_for_function("document.querySelector('.main-svg').clientWidth < 750")


def test_an_expired_upload_says_so(languages):
    expect(languages(corpus="upload:gone").alert).to_contain_text("have expired")
