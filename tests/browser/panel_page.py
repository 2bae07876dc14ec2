from urllib.parse import urlencode

from playwright.sync_api import expect

from devtools.harness import settle
from tests.browser.explore_page import ExplorePage
from tests.browser.keys import type_into


class PanelPage(ExplorePage):
    def __init__(self, page):
        super().__init__(page)
        self.picker = self.picker.first
        self.finding = page.get_by_test_id("finding")
        self.basis = page.get_by_test_id("basis")
        self.caveats = page.get_by_test_id("caveats")
        self.chart = page.get_by_test_id("chart")
        self.figures = page.get_by_test_id("figures")
        self.rows = self.chart.locator(".ytick")

    def open(self, tab):
        self.click(tab)
        settle(self.page)

    def choose(self, query):
        self.picker.click()
        type_into(self.page.get_by_label("Search tokenizers").first, query)
        self.page.keyboard.press("Enter")

    def fill(self, **fields):
        for label, value in fields.items():
            type_into(self.page.get_by_label(label.replace("_", " "), exact=True), value)

    def expect_finding(self, text):
        expect(self.finding).to_contain_text(text)


class LanguagesPage(PanelPage):
    def visit(self, url, **query):
        return self.follow(f"{url}/languages?{urlencode(query)}")

    def upload_files(self, files):
        chosen = [{"name": n, "mimeType": "text/plain", "buffer": c} for n, c in files.items()]
        self.page.get_by_test_id("translations-file").set_input_files(chosen)
