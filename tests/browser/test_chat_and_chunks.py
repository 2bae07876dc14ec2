import base64
import csv
import io
import json

from playwright.sync_api import expect

from devtools.harness import running_server
from tests.browser.keys import type_into
from tests.browser.panel_page import PanelPage
from tests.conversations import FOR_EVER, QUESTION, TOOL_TURNS, image_url, picture
from tests.support import MARKUP, need, tokviz


def test_editing_messages_and_comparing_two_models(visit):
    need("smollm2")
    app = visit("chat", tokenizer=["llama3", "smollm2"])
    findings = app.page.get_by_test_id("finding")
    expect(findings).to_contain_text(["Llama 3: 29 tokens", "SmolLM2: 27 tokens"])
    expect(app.page.locator(".tv-prompt .tv-own").nth(1)).to_have_text(QUESTION["content"])
    app.click("Remove message 1")
    expect(findings.last).to_contain_text("37 tokens")
    expect(app.figures.last).to_contain_text("default system prompt")
    app.page.get_by_label("Generation prompt").uncheck()
    app.expect_finding("14 tokens")
    app.fill(Text_of_message_1=MARKUP)
    expect(app.page.locator(".tv-prompt .tv-own").first).to_have_text(MARKUP)
    shared = visit("chat").follow(app.share_link())
    expect(shared.page.get_by_test_id("finding")).to_have_text(findings.all_inner_texts())


def test_the_prompt_stays_where_it_was_scrolled_while_typing(visit):
    request = [{"role": "user", "content": "word " * 600}, QUESTION]
    app = visit("chat", text=json.dumps(request), tokenizer="llama3")
    prompt = app.page.get_by_test_id("prompt")
    prompt.evaluate("node => node.scrollTo(0, 120)")
    app.page.get_by_label("Text of message 2").press("End")
    app.page.keyboard.type(" Why so?")
    expect(prompt.locator(".tv-own").last).to_have_text(QUESTION["content"] + " Why so?")
    assert prompt.evaluate("node => node.scrollTop") == 120
    app.click("Remove message 1")
    expect(prompt.locator(".tv-own")).to_have_count(1)


def test_one_click_updates_the_prices(newer_prices, new_tab):
    with running_server() as server:
        app = new_tab(PanelPage).follow(f"{server.url}/chat?tokenizer=gpt-4&view=budget")
        price = app.page.get_by_label("$ per M in").first
        expect(price).to_have_attribute("placeholder", "30")
        assert newer_prices.requests == []
        app.click("Update prices")
        expect(price).to_have_attribute("placeholder", "7")
        expect(app.page.locator(".tv-price-source")).to_contain_text("(today)")


def test_broken_json_is_kept_and_pointed_at(visit):
    app = visit("chat")
    app.click("JSON")
    broken = '[\n{"role": "user" "content": "Hi"}]'
    app.fill(Request=broken)
    expect(app.page.get_by_role("alert")).to_contain_text("line 2, column 17")
    app.click("Go there")
    editor = app.page.get_by_label("Request", exact=True)
    assert editor.evaluate("area => [area.value, area.selectionStart]") == [broken, 18]
    app.fill(Request=json.dumps({"model": "gpt-4-turbo", "messages": [picture("a.png")]}))
    app.expect_finding("GPT-4 Turbo: 262 to 1,452 tokens")
    app.fill(Size_of_image_1="512x512")
    app.expect_finding("about 262 tokens")
    app.choose("Llama 3")
    expect(app.caveats.first).to_contain_text("1 image, for which this model has no known rule")
    app.click("Count with it")
    app.expect_finding("GPT-4 Turbo: about 262 tokens")
    app.click("Messages")
    photo = base64.b64decode(image_url(600, 600).partition(",")[2])
    with app.page.expect_file_chooser() as chooser:
        app.click("+ Add an image")
    chooser.value.set_files({"name": "b.png", "mimeType": "image/png", "buffer": photo})
    app.expect_finding("about 1,027 tokens")
    shared = visit("chat").follow(app.share_link())
    expect(shared.page.get_by_test_id("finding").first).to_contain_text("about 1,027 tokens")
    app.click("JSON")
    app.fill(Request=json.dumps({"model": "gpt-4-turbo", "messages": [picture("other.png")]}))
    app.expect_finding("262 to 1,452 tokens")


def test_switching_models_has_a_link_and_a_download(visit):
    need("claude-v3")
    app = visit("chat", view="switch")
    app.choose("Sonnet 4.5")
    app.fill(Calls="2m")
    app.expect_finding("On Claude Sonnet 4.5, 2,000,000 calls cost about $15,126")
    shared = visit("chat").follow(app.share_link())
    expect(shared.page.get_by_test_id("finding").first).to_have_text(app.finding.inner_text())
    rows = csv.DictReader(io.StringIO(app.download("CSV").decode("utf-8-sig")))
    assert [row["cost"] for row in rows if row["current"] == "true"] == ["15126"]


def test_the_budget_prices_a_call_and_says_what_is_cut(visit):
    app = visit("chat", tokenizer="gpt-4", view="budget", reserve=100, calls="1,000")
    # 25 tokens at $30 a million, and 100 at $60.
    expect(app.page.locator(".tv-tiles dd")).to_have_text(
        ["about $0.00075", "about $0.00675", "about $6.75"]
    )
    app = visit("chat", view="budget", reserve=100, text=json.dumps(TOOL_TURNS))
    type_into(app.page.get_by_label("Window").first, "130")
    app.expect_finding("over the window of 130")
    expect(app.basis.first).to_contain_text("messages 2 to 5")


def test_a_runaway_template_holds_up_nobody_else(visit):
    need("smollm2")
    other, app = visit("chat", tokenizer="smollm2"), visit("chat", template="pasted", jinja="x")
    app.fill(Jinja_template=FOR_EVER)
    other.click("Remove message 1")
    other.expect_finding("37 tokens")
    expect(app.page.get_by_role("alert")).to_contain_text("The template was stopped")
    app.fill(Jinja_template="<|im_start|>{{ messages[0].content }}")
    expect(app.figures.first).to_contain_text("shatter into text")


def test_bert_shows_its_pair_format(visit):
    need("bert-base-uncased")
    app = visit("chat", tokenizer="bert-base-uncased")
    app.expect_finding("no chat template")
    expect(app.page.locator("[data-attended='0']").first).to_have_text("[PAD]000")


def test_chunks_are_drawn_paged_and_downloaded_as_the_command_prints_them(visit):
    app = visit("chunks")
    expect(app.page.get_by_test_id("rule")).to_contain_text("Hindi")
    expect(app.page.locator(".tv-text .tv-overlap").first).to_be_visible()
    text = f"{MARKUP} किताब 🦊. " * 150
    app.fill(Document=text, Size="20", Overlap="20")
    expect(app.page.get_by_role("alert")).to_contain_text("must be below the size")
    app.fill(Overlap="4")
    expect(app.page.get_by_test_id("place")).to_contain_text("1 to 100 of")
    expect(app.page.get_by_test_id("chunked")).to_contain_text('1<i>2 "q"')
    app.click("Next")
    expect(app.page.get_by_test_id("place")).to_contain_text("101 to 200 of")
    printed = tokviz(
        "chunk", "--size", 20, "--overlap", 4, "--by", "sentences", stdin=text.encode()
    )
    assert app.download("JSON Lines") == printed.stdout


def test_a_long_text_goes_from_explore_to_chunks(visit):
    app = visit("", text="a")
    type_into(app.editor, "word " * 2_500)
    app.page.get_by_role("link", name="cut it into chunks").click()
    expect(app.basis).to_contain_text("in one piece 2,501")
