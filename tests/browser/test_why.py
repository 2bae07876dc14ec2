import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.sample import prose
from tests.browser.keys import slide_to, type_into
from tests.support import MARKUP, split, toy_tokenizer_json


def part(app, selector):
    return app.page.get_by_test_id("why").locator(selector)


def test_a_chosen_token_is_replayed_and_can_be_stepped_through(explore):
    app = explore(text="quite unpronounceable")
    app.main.get_by_text("ounce").click()
    app.click("Why this split?")
    expect(part(app, ".tv-outcome small")).to_have_text(["653", "72239", "9933", "481"])
    expect(part(app, ".tv-final bdi")).to_have_text(["able", "Ġun", "ounce", "pron"])
    expect(part(app, ".tv-stops li").last).to_contain_text("ounceable is not in the vocabulary")
    expect(app.main.locator(".tv-marked")).to_have_count(4)

    app.click("First step")
    expect(part(app, ".tv-tile:visible")).to_have_count(len(" unpronounceable"))
    app.page.keyboard.press("ArrowRight")
    expect(part(app, ".tv-sentence")).to_contain_text("o + n → on has rank 263")
    expect(part(app, ".tv-lowest")).to_have_text("263")
    app.click("Play")
    expect(part(app, ".tv-transport small")).to_have_text(re.compile("Step [3-9] of 13"))
    app.click("Pause")
    slide_to(app.page.get_by_role("slider"), 12)
    app.click("Step back")
    expect(part(app, ".tv-tile:visible")).to_have_count(len(" unpronounceable") + 11)


def test_the_word_stays_chosen_from_one_algorithm_to_the_next(explore):
    app = explore(text="unpronounceable tokenization", why="word", token=6)
    expect(part(app, ".tv-sentence")).to_contain_text("merging stops")
    app.choose("bert")
    expect(part(app, ".tv-hit")).to_have_text(["token", "##ization"])
    expect(part(app, ".tv-miss").first).to_have_text("tokenization")
    app.choose("t5")
    expect(part(app, ".tv-final bdi")).to_have_text(["▁token", "ization"])
    runner_up = part(app, ".tv-paths button").nth(1)
    runner_up.hover()
    expect(runner_up).to_contain_text("less likely")
    expect(part(app, ".tv-now bdi")).to_have_text(runner_up.locator("bdi").all_text_contents())


def test_a_whole_word_look_up_shows_no_merge_until_asked(explore):
    app = explore(tokenizer="llama3", text=" việc", why="word")
    expect(part(app, ".tv-sentence")).to_contain_text("id 100769, so no merge runs")
    expect(app.page.get_by_role("slider")).to_be_hidden()
    app.switch("Show what merging would do")
    expect(part(app, ".tv-sentence")).to_contain_text("Not run")


def test_typing_is_followed_and_one_miss_makes_a_word_unknown(explore):
    app = explore(tokenizer="bert-base-uncased", text="unpronounceable", why="word")
    app.editor.press("End")
    app.page.keyboard.type(" hugs🦊")
    expect(part(app, ".tv-sentence")).to_contain_text("the whole word becomes [UNK]")
    expect(part(app, ".tv-thrown-away .tv-hit")).to_have_text("hugs")
    app.click("Clear")
    expect(part(app, ".tv-no-steps")).to_contain_text("no tokens")


def test_a_near_miss_is_replayed_and_the_text_is_left_alone(explore):
    app = explore(tokenizer="gpt2", text="a strawberry", why="word", token=2)
    cards = part(app, ".tv-misses button")
    texts = [" strawberry", "strawberry", " Strawberry", " STRAWBERRY", " strabwerry"]
    expect(cards).to_contain_text([f"{len(split('gpt2', text))} token" for text in texts])
    cards.nth(3).click()
    ids = split("gpt2", " STRAWBERRY").spans.ids
    expect(part(app, ".tv-outcome small")).to_have_text([str(each) for each in ids])
    expect(app.editor).to_have_value("a strawberry")


def test_a_word_of_5000_characters_is_drawn_in_parts(explore):
    app = explore(why="word")
    type_into(app.editor, "".join(filter(str.isalpha, prose(7_000).lower()))[:5_000])
    expect(part(app, ".tv-why-note")).to_contain_text("all 5,000 bytes were replayed")
    assert part(app, ".tv-tile").count() < 50
    note = part(app, ".tv-why-note").inner_text()
    app.click("‹ Previous")
    expect(part(app, ".tv-why-note")).not_to_have_text(note)


def test_no_steps_are_shown_for_what_is_not_modelled(explore):
    source = json.loads(toy_tokenizer_json())
    source["model"] = {"type": "WordLevel", "vocab": {"ab": 0, "?": 1}, "unk_token": "?"}
    app = explore(text="ab", why="word")
    app.upload("words.json", json.dumps(source).encode(), kind="tokenizer")
    expect(part(app, ".tv-no-steps")).to_contain_text("WordLevel")
    expect(part(app, ".tv-diagram")).to_have_count(0)
    app.click("IDs → text")
    type_into(app.page.get_by_label("Token IDs"), "0")
    expect(part(app, ".tv-no-steps")).to_contain_text("pasted")


def test_the_pipeline(explore):
    app = explore(tokenizer="bert-base-uncased", text="Café tokenization", why="pipeline")
    stages = part(app, ".tv-stage")
    names = ["Normalize", "Pre-tokenize", "Model", "Post-process", "Ids", "Decode"]
    expect(stages.locator("strong")).to_have_text(names)
    expect(stages.first.locator("del")).to_have_text(["C", "é"])
    expect(stages.nth(3)).to_contain_text("Switched off")
    app.switch("Add special tokens")
    expect(stages.nth(4).locator(".tv-t")).to_have_text(["101", "7668", "19204", "3989", "102"])
    app.choose("gpt-4")
    expect(stages.nth(1).locator("code")).to_have_text(
        split("cl100k_base", "").engine._encoding._pat_str
    )
    stages.nth(2).get_by_text("ization").click()
    expect(part(app, ".tv-why-heading")).to_contain_text("Ġtokenization")


def test_streaming_and_the_phrase_search(explore, new_tab):
    app = explore(tokenizer="mistral-v1", text="a 🦊 top secret (a.b)", why="stream")
    alone, whole = part(app, ".tv-decoded").first, part(app, ".tv-decoded").last
    expect(alone).to_have_text("a\ufffd\ufffd\ufffd\ufffdtopsecret(a.b)")
    expect(whole).to_have_text("a 🦊 top secret (a.b)")
    search, straddled = app.page.get_by_label("Find a phrase"), part(app, ".tv-straddled")
    type_into(search, "OP SEC")
    expect(straddled).to_have_text(["▁top", "▁secret"])
    expect(whole.locator("mark")).to_have_text(["op", " sec"])
    expect(part(app, ".tv-search")).to_contain_text("checks each token misses it")
    type_into(search, "(a.")
    expect(straddled).to_have_count(3)
    type_into(search, "🦊")
    expect(straddled).to_have_text(["<0xF0>", "<0x9F>", "<0xA6>", "<0x8A>"])

    slide_to(app.page.get_by_role("slider"), 4)
    expect(whole).to_have_text("a", use_inner_text=True)
    expect(part(app, ".tv-sentence")).to_contain_text("holds F0 9F")
    expect(straddled).to_have_count(0)
    other = new_tab().follow(app.share_link())
    expect(part(other, ".tv-decoded").last).to_have_text("a 🦊 top secret (a.b)")


def test_the_search_leads_to_another_part_of_a_long_text(explore):
    app = explore(why="stream")
    type_into(app.editor, "é word " * 1_500 + "my password")
    expect(part(app, ".tv-why-note")).to_contain_text("tokens 1 to 1,000 of")
    type_into(app.page.get_by_label("Find a phrase"), "password")
    app.click("Go to it")
    expect(part(app, ".tv-straddled")).to_have_text(["Ġpassword"])


@pytest.mark.parametrize("why", ["word", "pipeline", "stream"])
def test_markup_stays_text(explore, why):
    app = explore(tokenizer="t5-small", text=MARKUP, why=why)
    expect(part(app, ".tv-diagram, .tv-stages")).to_be_visible()
    assert part(app, "img, i, script").count() == 0
