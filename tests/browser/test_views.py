from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.keys import type_into
from tests.support import HARD_CASES, MARKUP, need, split

# What each hard case must show: the text of the elements that match each selector.
ON_SCREEN = {
    "a🦊b": {'[data-n="3"]': ["🦊"]},
    "किताब": {"[data-n]": ["कि", "ता", "ब"]},
    "👩‍🔬": {'[data-n="8"]': ["👩‍🔬"]},
    "red\r\nblue": {".tv-label": ["CR"]},
    "end <|endoftext|>": {".tv-special": []},
    " việc": {".tv-t": [" việc"]},
    "日本語": {".tv-inserted": ["▁"]},
    "c\x10at  naps": {".tv-t": ["cDLEat", " nap", "s"], ".tv-lost": [" "]},
    "ﬁ ½": {".tv-t": ["ﬁ", " ½"]},
    "🦊🦊🦊 Café": {".tv-unknown": ["🦊🦊🦊"], ".tv-t": ["🦊🦊🦊", "Café"], ".tv-lost": []},
    "tokenization": {".tv-t": ["token", "ization"]},
    "a\n\nb {x}": {".tv-lost": ["\n", "\n"], ".tv-unknown": ["{", "}"]},
    "a\x04b": {".tv-lost": ["EOT"]},
    "green tea": {".tv-t": ["green", " tea"]},
    "e\u0301": {".tv-t": ["e\u0301"], ".tv-partial": []},
    "🦊 2027": {".tv-inserted": ["▁"], '[data-n="4"]': ["🦊"]},
    "한": {'[data-n="3"]': ["한"], ".tv-inserted": []},
    "a½": {'[data-n="3"]': ["½"]},
    "<s>old</s>": {".tv-special": ["<s>", "</s>"]},
}
NOTICES = {
    "end <|endoftext|>": "counted as plain text",
    "a\n\nb {x}": "2 line feeds lost",
    "a\x04b": "U+0004",
    "<s>old</s>": "itself matches <s>, </s> as special",
}


def test_the_hard_cases_hold_on_screen(new_tab, server):
    assert set(ON_SCREEN) <= {case["text"] for case in HARD_CASES}
    app = new_tab()
    for case in HARD_CASES:
        text = case["text"]
        need(case["tokenizer"])
        query = urlencode({"tokenizer": case["tokenizer"], "text": text})
        # The page opens in half the time without Streamlit around it.
        app.follow(f"{server.url}/_tokviz/widget/explore?{query}").expect_ids(case["ids"])
        assert "\ufffd" not in app.main.text_content()
        for selector, expected in ON_SCREEN.get(text, {}).items():
            assert app.main.locator(selector).all_text_contents() == expected, case
        if text in NOTICES:
            expect(app.notice(NOTICES[text])).to_be_visible()


@pytest.mark.parametrize("text", ["किताब", "مَرْحَبًا", "👩‍🔬"])
def test_colouring_does_not_change_the_shape_of_a_word(explore, text):
    app = explore(tokenizer="gpt2", text=text)
    coloured, plain = app.main.locator(".tv-block").evaluate(
        """block => {
            const plain = block.cloneNode();
            plain.textContent = block.textContent;
            block.after(plain);
            return [block, plain].map((node) => {
                node.style.width = "max-content";
                return node.getBoundingClientRect().width;
            });
        }"""
    )
    assert coloured == pytest.approx(plain, abs=1)


def test_mixed_directions_keep_their_colours(explore):
    tokens = explore(text="hi مرحبا 12").main.locator(".tv-t")
    assert tokens.all_text_contents() == ["hi", " م", "ر", "ح", "ب", "ا", " ", "12"]
    lefts = [tokens.nth(index).bounding_box()["x"] for index in range(2, 6)]
    assert lefts == sorted(lefts, reverse=True)


def test_markup_is_shown_literally_in_every_view(explore):
    app = explore(tokenizer="words", text=MARKUP)
    assert app.main.text_content() == MARKUP
    for view in ("Pieces", "Table"):
        app.click(view)
        expect(app.main).to_contain_text("</script>&amp;")
        app.main.locator('[data-t="0"]').hover()
        expect(app.inspector).to_contain_text("1<i>2")
    assert app.page.locator(".tv-app :is(i, img, script, .katex)").count() == 0


def test_hover_links_a_token_across_views(explore):
    app = explore(text="hello world")
    app.main.get_by_text("world").hover()
    expect(app.second.locator(".tv-linked")).to_have_text("1917")
    for fact in ("Ġworld", "1917", "5–11", "20 77 6F 72 6C 64", "U+0020 U+0077"):
        expect(app.inspector).to_contain_text(fact)
    for view, linked in (
        ("Pieces", "Ġworld"),
        ("Bytes", "20 77"),
        ("IDs", "1917"),
        ("Table", "5–11"),
    ):
        app.click(view)
        expect(app.main.locator(".tv-linked")).to_contain_text(linked)
        expect(app.second.locator(".tv-linked")).to_have_text(" world")


def test_each_token_of_a_glyph_can_be_reached_by_keyboard(explore):
    app = explore(tokenizer="gpt2", text="a🦊b")
    app.page.get_by_role("switch", name="Show whitespace").press("Tab")
    expect(app.inspector).to_contain_text("Token 1 of 5")
    for span in ("1–3", "3–4", "4–5"):
        app.page.keyboard.press("ArrowRight")
        expect(app.inspector).to_contain_text(span)
        expect(app.main.locator(".tv-linked")).to_have_text("🦊")


def test_each_token_of_a_glyph_can_be_tapped_on_a_phone(new_tab, server):
    app = new_tab(has_touch=True, viewport={"width": 390, "height": 800})
    app.visit(server.url, tokenizer="gpt2", text="a🦊b").main.get_by_text("🦊").tap()
    expect(app.inspector).to_contain_text("3 tokens share 🦊")
    expect(app.inspector).to_be_in_viewport(ratio=1)
    app.inspector.get_by_role("button", name="3").tap()
    expect(app.second.locator(".tv-linked")).to_have_text("232")
    assert app.page.locator(".tv-app").evaluate("app => app.scrollWidth <= app.clientWidth")


def test_invisible_characters_can_be_shown(explore):
    app = explore(text="a b\xa0c 👩‍🔬")
    expect(app.main.locator(".tv-label, .tv-space")).to_have_count(0)
    app.switch("Show whitespace")
    expect(app.main.locator(".tv-label")).to_have_text(["NBSP", "ZWJ"])
    expect(app.main.locator(".tv-space")).to_have_count(2)


def test_the_counts(explore):
    page = explore(tokenizer="gpt2", text="a🦊 b").page
    names = ("character-count", "byte-count", "word-count", "characters-per-token", "round-trip")
    assert [page.get_by_test_id(n).inner_text() for n in names] == ["4", "7", "2", "0.80", "Exact"]


def test_the_special_token_switches(explore):
    app = explore(tokenizer="llama3", text="hi<|eot_id|>")
    app.expect_ids(split("llama3", "hi<|eot_id|>").spans.ids)
    app.click("Parse as special")
    app.expect_ids([6151, 128009])
    expect(app.page.get_by_role("switch", name="Parse special tokens")).to_be_checked()
    app.switch("Add special tokens")
    app.expect_ids([128000, 6151, 128009])


def test_ids_to_text(explore):
    app = explore(text="mine")
    app.click("IDs → text")
    field = app.page.get_by_label("Token IDs")
    type_into(field, "[15339, 100256]")
    expect(app.alert).to_contain_text("Id 100256 (item 2) is not in cl100k_base")
    type_into(field, "15339 9468")
    expect(app.main.locator(".tv-label")).to_have_text(["0xF0", "0x9F"])
    type_into(field, "[15339, 1917]")
    expect(app.main).to_have_text("hello world")
    app.click("Edit as text")
    expect(app.editor).to_have_value("hello world")
    app.click("Restore my text")
    expect(app.editor).to_have_value("mine")


def test_claudes_pieces_take_the_place_of_ids(explore):
    app = explore(tokenizer="claude-v3", text="Hello world")
    pieces = [token.piece for token in split("claude-v3", "Hello world")]
    expect(app.second.locator(".tv-t")).to_have_text(pieces)
    expect(app.notice("unofficial reconstruction")).to_be_visible()
    expect(app.page.get_by_role("button", name="Copy IDs")).to_be_hidden()
    app.choose("cl100k_base")
    app.expect_ids(split("cl100k_base", "Hello world").spans.ids.tolist())
    expect(app.notice("unofficial reconstruction")).to_be_hidden()
