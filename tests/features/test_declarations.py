"""What names a page's options outside its `Options` is held to that class."""

import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.support import REPOSITORY
from tokviz.features import NAMES, pages
from tokviz.features.lessons.lesson_file import CheckedLink
from tokviz.features.lessons.library import library
from tokviz.hosts.web.page_parts import page_parts
from tokviz.runtime.questions import STRICT


class Controls(HTMLParser):
    """The values that a page's HTML offers for each option, and its formats to download."""

    def __init__(self, html):
        super().__init__()
        self.offered, self.formats, self._open = {}, set(), None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if name := given.get("data-field") or given.get("data-tabs"):
            self.offered.setdefault(name, set())
            self._open = (tag, name) if tag == "select" or "data-tabs" in given else None
        elif self._open and tag in ("option", "button"):
            self.offered[self._open[1]].add(given.get("value", given.get("data-value")))
        if "data-format" in given:
            self.formats.add(given["data-format"])

    def handle_endtag(self, tag):
        if self._open and self._open[0] == tag:
            self._open = None


@pytest.mark.parametrize("name", NAMES)
def test_the_html_offers_only_what_is_declared(name):
    page, controls = pages()[name], Controls(page_parts(name).html)
    fields = page.options.described()
    script = (REPOSITORY / "assets" / name / "page.js").read_text(encoding="utf-8")
    for option, values in controls.offered.items():
        # What is no option is the page's own state, which its script names.
        assert option in fields or re.search(rf"\b{option}:", script), option
        assert values <= set(fields.get(option, {}).get("enum", values)), option
    assert {re.sub("png|svg", "chart", each) for each in controls.formats} <= set(page.exports)


@pytest.mark.parametrize("name", NAMES)
def test_the_defaults_pass_the_checks_of_a_link(name):
    options = pages()[name].options
    opening = options.from_link([])
    opening.check()
    assert options.model_validate(opening.model_dump(mode="json", by_alias=True)) == opening


def test_each_answers_own_view_is_a_valid_link():
    views = [s.question.view() for e in library().entries.values() for s in e.lesson.step]
    checked = [CheckedLink.model_validate(view.model_dump(), context=STRICT) for view in views]
    assert [each.href for each in checked] == [view.href for view in views]


def test_imports_run_down_the_layers():
    lint = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(lint, cwd=REPOSITORY, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_a_new_worker_reads_an_upload_or_trains_without_importing_the_pages():
    readers = {kind.read.__module__ for page in pages().values() for kind in page.uploads}
    modules = ", ".join([*readers, "tokviz.runtime.jobs", "tokviz.features.train.jobs"])
    script = f"import sys, {modules}; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
