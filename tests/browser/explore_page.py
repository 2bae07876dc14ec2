from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from devtools.harness import settle
from tests.browser.keys import type_into
from tests.support import need


class ExplorePage:
    def __init__(self, page):
        self.page = page
        self.editor = page.get_by_label("Text")
        self.count = page.get_by_test_id("token-count")
        self.main = page.get_by_test_id("main-view")
        self.second = page.get_by_test_id("second-view")
        self.inspector = page.get_by_test_id("inspector")
        self.picker = page.get_by_test_id("tokenizer-picker")
        self.alert = page.locator(".tv-app").get_by_role("alert")

    def visit(self, url, **query):
        if "tokenizer" in query:
            need(query["tokenizer"])
        return self.follow(f"{url}/?{urlencode(query)}" if query else url)

    def follow(self, link):
        self.page.goto(link)
        settle(self.page)
        return self

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def switch(self, name):
        self.page.get_by_role("switch", name=name).click()

    def notice(self, text):
        return self.page.locator(".tv-notice", has_text=text)

    def choose(self, query):
        self.picker.click()
        type_into(self.page.get_by_role("combobox"), query)
        self.page.keyboard.press("Enter")

    def upload(self, name, content, kind="text"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.get_by_test_id(f"{kind}-file").set_input_files(file)

    def paste(self, expression):
        """Paste the value of a JavaScript expression, which may be too large to send."""
        self.page.evaluate(f"navigator.clipboard.writeText({expression})")
        self.editor.press("ControlOrMeta+v")

    def download(self, kind):
        self.click("Download")
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=kind).click()
        return Path(started.value.path()).read_bytes()

    def share_link(self):
        self.click("Share")
        return self.page.get_by_label("Link", exact=True).input_value()

    def expect_count(self, count):
        expect(self.count).to_have_text(f"{count:,}")

    def expect_ids(self, ids):
        expect(self.second.locator(".tv-t")).to_have_text([str(i) for i in ids])
        self.expect_count(len(ids))
