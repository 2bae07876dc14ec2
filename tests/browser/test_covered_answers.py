"""An answer stays covered until someone reveals it."""

from playwright.sync_api import expect

from devtools.harness import running_server, settle
from tests.browser.keys import type_into
from tests.browser.panel_page import PanelPage
from tests.browser.test_train import TrainPage

QUESTION = "Which pair merges next?"


def hold(page, key, repeats):
    for _ in range(repeats):
        page.keyboard.down(key)
    page.keyboard.up(key)


def test_the_quiz_waits_restarts_and_travels(new_tab, server, tmp_path):
    app = new_tab(TrainPage).follow(f"{server.url}/train?corpus=hug&algorithm=wordpiece")
    app.switch("Quiz")
    app.switch("Beside BPE")
    app.click("Play")
    expect(app.part("ranking", "h2")).to_contain_text("pick one")
    expect(app.sentence).to_contain_text(QUESTION)
    app.page.locator('[data-choice="0"]').click()
    expect(app.part("aside", "tr[data-merge]")).to_have_count(1)
    hold(app.page, "ArrowRight", 9)
    expect(app.counter).to_contain_text("Merge 2 of")
    expect(app.sentence).to_contain_text(QUESTION)
    expect(app.part("ranking", "h2")).to_contain_text("1 of 1 right")

    app.click("Restart quiz")
    expect(app.counter).to_contain_text("Merge 1 of")
    expect(app.sentence).to_contain_text(QUESTION)
    expect(app.part("ranking", "h2")).not_to_contain_text("right")
    expect(new_tab(TrainPage).follow(app.share_link()).sentence).to_contain_text(QUESTION)
    app.page.reload()
    expect(app.sentence).to_contain_text(QUESTION)

    (tmp_path / "quiz.html").write_bytes(app.download("HTML"))
    saved = new_tab(TrainPage, offline=True)
    saved.page.goto((tmp_path / "quiz.html").as_uri())
    expect(saved.sentence).to_contain_text(QUESTION)
    type_into(saved.page.get_by_label("Try a word"), "pug")
    expect(saved.part("trial")).to_have_text(["p", "##u", "##g"])
    saved.page.keyboard.press("PageDown")
    expect(saved.sentence).to_contain_text("##g+##s scores")


def test_the_tried_word_stays_when_the_answer_is_revealed(visit):
    app = visit("lessons", lesson="bpe")
    widget = app.page.frame_locator("iframe")
    expect(widget.get_by_text(QUESTION)).to_be_visible()
    type_into(widget.get_by_label("Try a word"), "bug")
    app.page.keyboard.press("PageDown")
    expect(widget.get_by_text("is joining")).to_be_visible()
    expect(widget.get_by_label("Try a word")).to_have_value("bug")


def test_a_repeat_counts_once_and_a_link_opens_covered(visit):
    app = visit("lessons", lesson="subwords", step=3)
    link, answer = app.share_link(), app.page.get_by_test_id("answer")
    app.fill(Your_prediction="token, ization")
    app.page.get_by_role("button", name="Reveal").dblclick(delay=150)
    expect(answer).to_contain_text("You predicted it: token | ization (2 pieces)")
    hold(app.page, "PageDown", 1)
    settle(app.page)
    app.page.get_by_role("button", name="Reveal").dblclick(delay=150)
    expect(answer).to_contain_text("4 tokens")
    assert "/lessons" in app.page.url

    app.follow(link)
    expect(app.page.get_by_label("Your prediction")).to_have_value("")
    expect(answer).to_be_empty()
    hold(app.page, "PageDown", 30)
    expect(answer).to_contain_text("token | ization")


def test_taps_while_the_server_is_down_reveal_one_answer(new_tab):
    with running_server() as first:
        app = new_tab(PanelPage).follow(f"{first.url}/lessons?lesson=bpe")
    expect(app.notice("not answering")).to_be_visible()
    for _ in range(3):
        app.click("Reveal")
    with running_server(port=first.port):
        expect(app.page.get_by_test_id("answer")).to_contain_text("u + g")
