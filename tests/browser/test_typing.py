import pytest
from playwright.sync_api import expect

from benchmarks.sample import prose
from devtools.harness import running_server, settle
from tests.browser.keys import type_into
from tests.support import split


def ids(text, name="cl100k_base"):
    return split(name, text).spans.ids.tolist()


def test_it_opens_on_an_example_with_the_result_in_view(explore):
    app = explore()
    app.expect_ids(ids(app.editor.input_value()))
    for part in (app.count, app.main.locator(".tv-t").last, app.inspector):
        expect(part).to_be_in_viewport(ratio=1)
    assert app.page.evaluate("crossOriginIsolated")


def test_every_keystroke_recolours(explore):
    app = explore(text="")
    expect(app.page.get_by_text("No tokens yet")).to_be_visible()
    typed = ""
    for key in "rc tokens":
        app.editor.press(key)
        typed += key
        app.expect_ids(ids(typed))
        assert app.main.text_content() == typed


def test_typing_works_without_shared_memory(new_tab, server):
    app = new_tab().visit(f"http://classroom.localhost:{server.port}", text="")
    assert not app.page.evaluate("crossOriginIsolated")
    app.editor.press_sequentially("hello world")
    app.expect_ids([15339, 1917])


def test_patched_views_equal_freshly_drawn_ones(explore):
    app = explore(text="one two 🦊 three\n\nfour four four किताब end")
    app.editor.evaluate("area => { area.focus(); area.setSelectionRange(3, 3); }")
    for key in [*"x, 12345", "Enter", "Backspace", "Backspace", "Delete"]:
        app.page.keyboard.press(key)
        settle(app.page)
    patched = [pane.locator(".tv-content").inner_html() for pane in (app.main, app.second)]
    app.page.reload()
    settle(app.page)
    assert [pane.locator(".tv-content").inner_html() for pane in (app.main, app.second)] == patched


def test_fast_typing_keeps_the_caret_and_undo(explore):
    app = explore(text="start end")
    app.editor.evaluate("area => { area.focus(); area.setSelectionRange(6, 6); }")
    app.page.keyboard.type("quick brown 🦊 fox\n")
    app.expect_ids(ids("start quick brown 🦊 fox\nend"))
    assert app.editor.evaluate("area => area.value.slice(area.selectionStart)") == "end"
    for _ in range(20):
        app.page.keyboard.press("ControlOrMeta+z")
    expect(app.editor).to_have_value("start end")
    app.expect_ids(ids("start end"))


def test_ime_composition_survives_recolouring(explore):
    app = explore(text="")
    app.editor.focus()
    devtools = app.page.context.new_cdp_session(app.page)
    for draft in ("に", "にほ", "にほん"):
        caret = {"selectionStart": len(draft), "selectionEnd": len(draft)}
        devtools.send("Input.imeSetComposition", {"text": draft, **caret})
        app.expect_ids(ids(draft))
    devtools.send("Input.insertText", {"text": "日本"})
    expect(app.editor).to_have_value("日本")
    app.expect_ids(ids("日本"))


def test_a_slow_answer_is_never_shown_over_a_newer_one(explore):
    app = explore(tokenizer="mistral-v1", text="")
    # Both edits in one task, which is faster than any typist.
    shown = app.page.evaluate(
        """() => new Promise((resolve) => {
            const area = document.querySelector("textarea");
            const count = document.querySelector("[data-testid=token-count]");
            const seen = [];
            new MutationObserver(() => {
                seen.push(count.textContent);
                if (count.textContent !== "…") resolve(seen);
            }).observe(count, { childList: true });
            for (const text of ["many words ".repeat(20000), "Hello"]) {
                area.value = text;
                area.dispatchEvent(new Event("input"));
            }
        })"""
    )
    assert shown[-1] == "1"


def test_text_and_tokenizer_survive_a_reload_and_leaving(explore, server):
    app = explore(tokenizer="llama3", text="from a link")
    type_into(app.editor, "private words")
    app.page.reload()
    app.expect_ids(ids("private words", "llama3"))
    app.page.goto(f"{server.url}/_stcore/health")
    app.follow(server.url)
    expect(app.editor).to_have_value("private words")
    expect(app.picker).to_contain_text("Llama 3")
    assert "?" not in app.page.url


def test_text_and_tokenizer_follow_from_page_to_page(explore):
    app = explore(tokenizer="llama3", text="from a link")
    type_into(app.editor, "private words")
    app.page.get_by_role("link", name="Compare").click()
    expect(app.page.get_by_test_id("finding")).to_be_visible()
    expect(app.editor).to_have_value("private words")
    type_into(app.editor, "more private words")
    app.page.get_by_role("link", name="Explore").click()
    app.expect_ids(ids("more private words", "llama3"))
    expect(app.picker).to_contain_text("Llama 3")
    assert "?" not in app.page.url


def test_an_example_does_not_lose_the_users_text(explore):
    app = explore()
    type_into(app.editor, "my own prompt")
    app.click("Strawberry")
    app.click("Hindi")
    app.expect_ids(ids(app.editor.input_value()))
    expect(app.notice("model-translated")).to_be_visible()
    app.click("Restore my text")
    expect(app.editor).to_have_value("my own prompt")
    app.click("Clear")
    app.page.keyboard.press("ControlOrMeta+z")
    app.expect_ids(ids("my own prompt"))


def test_an_edited_example_does_not_push_out_the_users_text(explore):
    app = explore()
    type_into(app.editor, "mine")
    app.click("Strawberry")
    app.editor.press("x")
    app.click("Emoji")
    app.click("Restore my text")
    assert "x" in app.editor.input_value()
    app.click("Restore my text")
    expect(app.editor).to_have_value("mine")


def test_undo_never_splices_in_a_replaced_text(explore):
    app = explore()
    app.editor.press("ControlOrMeta+a")
    app.paste("'mine'")
    app.click("Code")
    for _ in range(3):
        app.page.keyboard.press("ControlOrMeta+z")
        expect(app.editor).to_have_value("mine")
    app.click("Clear")
    app.page.keyboard.type("ab")
    for _ in range(4):
        app.page.keyboard.press("ControlOrMeta+z")
    expect(app.editor).to_have_value("mine")


@pytest.mark.parametrize(
    ("expression", "message"),
    [("'ab\\ud83e'", "lone surrogate"), ("' '.repeat(1e6) + 'a'", "very long run")],
)
def test_bad_text_gets_a_message_and_is_kept(explore, expression, message):
    app = explore()
    # No keyboard or clipboard can carry a lone surrogate.
    app.editor.evaluate(f"a => {{ a.value = {expression}; a.dispatchEvent(new Event('input')); }}")
    expect(app.alert).to_contain_text(message)
    expect(app.count).to_have_text("–")
    assert app.editor.evaluate(f"area => area.value === {expression}")
    app.click("Numbers")
    app.expect_ids(ids(app.editor.input_value()))


def test_a_paste_over_the_limit_changes_nothing(explore):
    app = explore(text="keep me")
    app.paste("'word '.repeat(2_000_001)")
    expect(app.notice("over the 10 MB limit")).to_be_visible()
    expect(app.editor).to_have_value("keep me")


def test_a_text_too_large_to_edit_is_counted_whole_and_survives_a_reload(explore):
    app = explore(text="")
    app.paste("'word '.repeat(1_200_000)")
    app.expect_count(1_200_001)
    expect(app.notice("its opening is shown")).to_be_visible()
    app.page.wait_for_function("sessionStorage.getItem('tokviz.overflow')")
    app.page.reload()
    app.expect_count(1_200_001)


@pytest.mark.parametrize(("unit", "times"), [("\n", 1_000_000), ("مرحبا بكم ", 50_000)])
def test_a_paste_that_would_freeze_a_textarea_is_kept_out_of_it(explore, unit, times):
    app = explore(text="")
    app.paste(f"{unit!a}.repeat({times})")
    app.expect_count(len(ids(unit * times)))
    expect(app.editor).not_to_be_editable()
    app.paste("'small'")
    app.expect_ids(ids("small"))


SHOWS_TOKENS = """pane => {
    const { x, y, height } = pane.getBoundingClientRect();
    const isDrawn = (down) => document.elementFromPoint(x + 30, y + down).closest(".tv-content");
    return isDrawn(45) && isDrawn(height - 15);
}"""


@pytest.mark.parametrize("view", ["text", "ids", "table"])
def test_a_long_text_is_drawn_only_where_it_is_scrolled_to(explore, view):
    app = explore(view=view)
    text = f"FIRST {prose(400_000)} LAST"
    total = len(ids(text))
    app.upload("long.txt", text.encode())
    app.expect_count(total)
    for share in (0.5, 0.2, 1):
        app.main.evaluate("(pane, share) => pane.scrollTop = pane.scrollHeight * share", share)
        app.page.wait_for_function(SHOWS_TOKENS, arg=app.main.element_handle())
        assert app.main.locator("[data-t]").count() < 2000
    expect(app.main.locator(f'[data-t="{total - 1}"]')).to_be_in_viewport()
    app.main.press("Home")
    expect(app.main.locator('[data-t="0"]')).to_be_in_viewport()


def test_panes_and_views_stay_at_the_place_scrolled_to(explore):
    app = explore()
    text = ("word " * 30 + "\n") * 300 + "the purple end"
    app.upload("long.txt", text.encode())
    app.expect_count(len(ids(text)))
    app.main.locator('[data-t="1"]').click()
    app.page.mouse.wheel(0, 1_000_000)
    expect(app.main.get_by_text("purple")).to_be_in_viewport()
    expect(app.inspector).to_contain_text("Point at a token")
    expect(app.second.locator('[data-t="1"]')).to_have_count(0)
    app.click("Pieces")
    expect(app.main.get_by_text("Ġpurple")).to_be_attached()


def test_the_view_follows_the_caret_through_a_long_text(explore):
    app = explore()
    text = prose(50_000)
    type_into(app.editor, text)
    app.editor.evaluate("area => area.setSelectionRange(30_000, 30_000)")
    app.page.keyboard.type(" purple ")
    app.expect_count(len(ids(text[:30_000] + " purple " + text[30_000:])))
    expect(app.main.get_by_text("purple")).to_be_in_viewport()
    app.page.wait_for_function(SHOWS_TOKENS, arg=app.main.element_handle())


def test_an_open_tab_recovers_after_a_restart(new_tab):
    with running_server() as first:
        app = new_tab().visit(first.url, text="before")
    expect(app.alert).to_contain_text("not answering")
    app.editor.press("End")
    app.page.keyboard.type(" and after")
    with running_server(port=first.port):
        app.expect_ids(ids("before and after"))
        settle(app.page)
        app.editor.click()  # Nothing is left covering it.
