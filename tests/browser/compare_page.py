from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.explore_page import ExplorePage
from tests.browser.keys import type_into
from tests.support import need, split

USUAL = ["cl100k_base", "bert-base-uncased", "t5-small", "mistral-v1"]


class ComparePage(ExplorePage):
    def __init__(self, page):
        super().__init__(page)
        self.revised = page.get_by_label("Revised")
        self.rows = page.locator(".tv-scores tbody tr")
        self.stretches = page.locator(".tv-stretch")

    def visit(self, url, **query):
        for name in USUAL:
            need(name)
        return self.follow(f"{url}/compare?{urlencode(query, doseq=True)}")

    def column(self, label):
        return self.rows.locator(f'[data-label="{label}"]:visible')

    def drawn(self, row):
        """The tokens in a row, counted from 0."""
        return self.main.locator(f".tv-item.tv-c{row} > .tv-t")

    def pick(self, opener, query):
        opener.click()
        type_into(self.page.get_by_role("combobox"), query)
        self.page.keyboard.press("Enter")

    def add(self, query):
        self.pick(self.page.get_by_role("button", name="Add a tokenizer"), query)

    def expect_counts(self, text, names=USUAL, **options):
        counts = [f"{len(split(name, text, **options)):,}" for name in names]
        expect(self.column("Tokens")).to_have_text(counts)
