"""What the user made or typed outlasts links, other pages and a restart."""

import csv
import io
import re

from playwright.sync_api import expect

from devtools.harness import running_server, settle
from tests.browser.compare_page import ComparePage
from tests.browser.keys import type_into
from tests.support import toy_tokenizer_json


def upload(app, content):
    """Through the picker that adds a row."""
    rows = app.rows.count()
    file = {"name": "tokenizer.json", "mimeType": "application/json", "buffer": content}
    app.page.locator(".tv-adder").get_by_test_id("tokenizer-file").set_input_files(file)
    expect(app.rows).to_have_count(rows + 1)
    settle(app.page)


def names_in_csv(app):
    rows = csv.DictReader(io.StringIO(app.download("CSV").decode("utf-8-sig")))
    return [row["tokenizer"] for row in rows]


def test_own_tokenizers_have_distinct_names_and_stay_until_removed(new_tab):
    with running_server() as first:
        app = new_tab(ComparePage).visit(first.url, tokenizer=["bytes", "characters"], text="abc")
        for spaces in range(2):
            upload(app, toy_tokenizer_json() + b" " * spaces)
        assert names_in_csv(app)[2:] == ["tokenizer.json", "tokenizer.json (2)"]
    with running_server(port=first.port):
        type_into(app.editor, "abc ab")
        expect(app.column("Tokens")).to_have_text(["6", "6", "2", "2"])

        app.click("Add a tokenizer")
        app.click("Rename or remove yours")
        name = app.page.get_by_label("Name of tokenizer.json (2)")
        type_into(name, "gpt-4\n")
        expect(app.alert).to_have_text("Another tokenizer is called “gpt-4”.")
        type_into(name, "Clinical")
        app.click("Remove tokenizer.json")
        with app.page.expect_navigation():
            app.click("Save")
        expect(app.column("Tokens")).to_have_text(["6", "6", "2"])
        assert names_in_csv(app)[2:] == ["Clinical"]

        other = new_tab().visit(first.url)
        for spaces in range(2, 11):
            other.upload(f"{spaces}.json", toy_tokenizer_json(), kind="tokenizer")
            expect(other.picker).to_contain_text(f"{spaces}.json")
        other.choose("Clinical")
        expect(other.picker).to_contain_text("Clinical")
        other.picker.click()
        expect(other.page.get_by_role("option", name="tokenizer.json")).to_have_count(0)


def test_a_link_leaves_a_way_back_to_pasted_ids(explore, server):
    app = explore(ids="1")
    expect(app.notice("was replaced")).to_have_count(0)
    field = app.page.get_by_label("Token IDs")
    type_into(field, "15339 1917")
    for ids in ("2", "3"):
        app.visit(server.url, ids=ids, tokenizer="bytes")
    app.page.reload()
    app.click("Restore mine")
    expect(field).to_have_value("15339 1917")
    expect(app.main).to_contain_text("hello world")
    expect(app.notice("was replaced")).to_have_count(0)


def test_a_link_leaves_a_way_back_to_typed_numbers(visit, server):
    app = visit("numbers")
    app.fill(Numbers="42")
    app.open("Arithmetic")
    app.fill(First_number="777")
    app.follow(f"{server.url}/numbers?text=1")
    app.fill(Numbers="5")
    app.click("Restore mine")
    expect(app.page.get_by_label("First number")).to_have_value("777")
    app.open("Place value")
    expect(app.page.get_by_label("Numbers", exact=True)).to_have_value("42")
    app.click("Restore mine")
    expect(app.page.get_by_label("Numbers", exact=True)).to_have_value("5")


def test_an_unedited_revision_follows_the_original(compare, server):
    app = compare(versions=1)
    verdict = app.page.get_by_test_id("verdict")
    app.page.get_by_role("link", name="Explore").click()
    expect(app.count).to_have_text(re.compile(r"\d"))
    type_into(app.editor, "A new prompt")
    app.page.get_by_role("link", name="Compare").click()
    expect(app.revised).to_have_value("A new prompt")
    expect(verdict).to_contain_text("Both versions take 3")

    type_into(app.revised, "Mine")
    app.page.get_by_role("link", name="Explore").click()
    expect(app.count).to_have_text(re.compile(r"\d"))
    type_into(app.editor, "word " * 2_500)
    app.page.get_by_role("link", name="Shorten it").click()
    expect(verdict).to_contain_text("Both versions take 2,501")
    app.page.locator("[data-ref=revisedInput]").get_by_text("Restore my text").click()
    expect(app.revised).to_have_value("Mine")


def test_the_chosen_word_outlasts_a_change_of_tokenizer(explore):
    app = explore(text="The quick snowboarding fox jumps")
    heading = app.page.locator("[data-ref=heading] .tv-symbol")
    app.main.get_by_text("snow").click()
    app.click("Why this split")
    for name in ("bert-base-uncased", "t5-small", "gpt2", "mistral-v1"):
        app.choose(name)
        settle(app.page)
        expect(app.page.locator("[data-ref=why]")).to_have_attribute("aria-busy", "false")
        expect(heading).to_contain_text("snowboarding")
