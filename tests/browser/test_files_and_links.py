import json
import random

from playwright.sync_api import expect

import tokviz
from tests.browser.keys import pick_option, type_into
from tests.support import split


def test_crlf_counts_as_crlf_through_edits_and_a_reload(explore):
    app = explore(tokenizer="gpt2")
    app.upload("notes.txt", "red\r\nblue".encode("utf-16"))
    app.expect_ids([445, 201, 198, 17585])
    app.editor.press("ControlOrMeta+End")
    app.page.keyboard.type("\ngreenx")
    app.page.keyboard.press("Backspace")
    app.page.reload()
    app.expect_ids(split("gpt2", "red\r\nblue\r\ngreen").spans.ids)
    app.click("Convert to LF")
    app.expect_ids(split("gpt2", "red\nblue\ngreen").spans.ids)


def test_mixed_line_ends_stay_where_they_are(explore):
    app = explore(tokenizer="bytes", text="a\nb\r\nc\rd")
    app.editor.press("ControlOrMeta+End")
    app.page.keyboard.type("e")
    app.expect_ids(b"a\nb\r\nc\rde")
    for _ in range(3):
        app.page.keyboard.press("Backspace")
    app.expect_ids(b"a\nb\r\nc")


def test_the_true_text_always_matches_the_textarea(blank_page):
    generator = random.Random(0)
    cases = []
    for _ in range(2000):
        text = "".join(generator.choices(["a", "\n", "\r", "\r\n"], k=generator.randint(0, 6)))
        shown = text.replace("\r\n", "\n").replace("\r", "\n")
        start, end = sorted(generator.choices(range(len(shown) + 1), k=2))
        head = shown[:start] + generator.choice(["", "a", "\n", "a\n\n"])
        cases.append([text, head + shown[end:], start, len(head)])
    edited = blank_page.evaluate(
        """async (cases) => {
            const { applyEdit } = await import("/_tokviz/assets/shared/line-ends.js");
            return cases.map((each) => applyEdit(...each));
        }""",
        cases,
    )
    assert [t.replace("\r\n", "\n").replace("\r", "\n") for t in edited] == [c[1] for c in cases]


def test_undo_brings_back_the_same_line_ends(explore):
    app = explore(tokenizer="bytes", text="a\nb\r\nc")
    app.editor.press("ControlOrMeta+a")
    app.editor.press("Delete")
    app.expect_count(0)
    app.editor.press("ControlOrMeta+z")
    app.expect_ids(b"a\nb\r\nc")


def test_a_files_line_ends_leave_with_its_text(explore):
    app = explore(tokenizer="bytes", text="a\r\nb\r\n")
    app.editor.press("ControlOrMeta+a")
    app.paste("'a\\nb\\nc'")
    app.expect_ids(b"a\nb\nc")


def test_pasted_carriage_returns_are_offered(explore):
    app = explore(tokenizer="bytes", text="")
    app.paste("'a\\r\\nb'")
    app.expect_ids(b"a\nb")
    app.click("Count the CRs too")
    app.expect_ids(b"a\r\nb")


def test_a_guessed_encoding_can_be_corrected(explore):
    app = explore()
    app.upload("menu.txt", "café".encode("latin-1"))
    expect(app.editor).to_have_value("café")
    pick_option(app.page.get_by_label("Encoding"), "cp1251")
    expect(app.editor).to_have_value("cafй")


def test_a_dropped_file(explore):
    app = explore()
    files = app.page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["hello world"], "dropped.txt"));
            return transfer;
        }"""
    )
    app.editor.dispatch_event("drop", {"dataTransfer": files})
    app.expect_ids([15339, 1917])


def test_a_binary_or_huge_file_is_refused_by_name(explore):
    app = explore(text="keep me")
    app.upload("<i>photo.png", b"\x89PNG\r\n\x1a\n\0\0")
    expect(app.notice("<i>photo.png is a binary file")).to_be_visible()
    app.upload("huge.txt", b"a" * 10_000_001)
    expect(app.notice("huge.txt is over the 10 MB limit")).to_be_visible()
    expect(app.editor).to_have_value("keep me")


def test_copy_and_downloads(explore, tmp_path):
    app = explore(text="hello =🦊")
    expected = tokviz.load().tokenize("hello =🦊")
    app.click("Copy IDs")
    expect(app.page.get_by_role("button", name="Copied")).to_be_visible()
    assert json.loads(app.page.evaluate("navigator.clipboard.readText()")) == expected.ids
    assert json.loads(app.download("JSON")) == expected.to_dict()
    assert len(app.download("CSV").splitlines()) == expected.count + 1
    saved = tmp_path / "tokens.html"
    saved.write_bytes(app.download("HTML"))
    app.page.goto(saved.as_uri())
    expect(app.page.locator(".tv-text")).to_have_text("hello =🦊")
    expect(app.page.locator(".tv-text .tv-t").first).to_have_css(
        "background-color", "rgb(185, 223, 248)"
    )


def test_a_share_link_restores_the_view_in_another_browser(explore, new_tab):
    text = "a+b &c=d #e 100% 🦊\n next"
    app = explore()
    type_into(app.editor, text)
    app.choose("Llama 3")
    app.switch("Add special tokens")
    app.click("Pieces")
    link = app.share_link()
    assert "?" not in app.page.url
    other = new_tab().follow(link)
    expect(other.editor).to_have_value(text)
    pieces = [token.piece for token in split("llama3", text, add_special=True)]
    expect(other.main.locator(".tv-t")).to_have_text(pieces)


def test_a_link_is_not_skewed_by_the_visitors_own_switches(explore, server):
    app = explore(tokenizer="llama3", text="hi", add_special=1)
    app.expect_ids([128000, 6151])
    app.visit(server.url, tokenizer="llama3", text="hi").expect_ids([6151])


def test_a_text_too_long_for_a_link_is_left_out_with_a_warning(explore):
    app = explore()
    type_into(app.editor, "語" * 1000)
    assert "text=" not in app.share_link()
    expect(app.notice("too long for a link")).to_be_visible()
