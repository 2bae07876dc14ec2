"""Every page by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from devtools.harness import settle
from tests.support import REPOSITORY
from tokviz.lessons.links import PAGES

PATHS = [
    *("" if name == "explore" else name for name in PAGES),
    "?why=word",
    "compare?versions=1",
    "train?corpus=hug&quiz=1",
    "lessons",
    "lessons?lesson=wordpiece-unigram&step=2",
    "languages?view=bill",
    "chat?view=budget",
]
MOST_STOPS = 250
# What has the focus: "outside", or the kind of control, which is then marked as reached.
FOCUSED = """() => {
  const control = document.activeElement;
  if (!control.closest(".tv-app")) return "outside";
  control.dataset.reached = "";
  if (control.readOnly) return "other";
  if (control.matches("summary")) return "menu";
  if (control.matches("[type=checkbox]")) return "switch";
  return ["text", "search", "textarea"].includes(control.type) ? "text" : "other";
}"""
MARK_CONTROLS = """() => {
  const controls = ".tv-app :is(button, input:not([type=radio]), select, textarea, summary, a)";
  for (const each of document.querySelectorAll(controls)) each.dataset.control = "";
}"""
UNREACHED = """() => [...document.querySelectorAll("[data-control]:not([data-reached], :disabled)")]
  .filter((each) => each.checkVisibility({ visibilityProperty: true }))
  .map((each) => each.outerHTML.slice(0, 100))"""


def use_focused(page, kind):
    control, keyboard = page.evaluate_handle("document.activeElement"), page.keyboard
    if kind == "text":
        keyboard.press("End")
        before = control.input_value()
        keyboard.press("0")
        assert len(control.input_value()) == len(before) + 1, control.evaluate("c => c.outerHTML")
        keyboard.press("Backspace")
        assert control.input_value() == before
    elif kind == "switch":
        for _ in range(2):
            was_on = control.is_checked()
            keyboard.press("Space")
            assert control.is_checked() != was_on
    elif kind == "menu":
        for key, is_open in (("Enter", True), ("Escape", False)):
            keyboard.press(key)
            assert control.evaluate("summary => summary.parentElement.open") == is_open
    if kind in ("text", "switch"):
        settle(page)


@pytest.mark.parametrize("path", PATHS)
def test_tab_reaches_every_control_and_keys_work_in_it(new_tab, server, path):
    page = new_tab().follow(f"{server.url}/{path}").page
    page.evaluate(MARK_CONTROLS)
    kinds = []
    for _ in range(MOST_STOPS):
        page.keyboard.press("Tab")
        kind = page.evaluate(FOCUSED)
        if kind == "outside" and kinds:
            break
        if kind != "outside":
            kinds.append(kind)
            use_focused(page, kind)
    else:
        pytest.fail("Tab never left the page")
    assert page.evaluate(UNREACHED) == []


@pytest.mark.parametrize("path", ["train", "?why=word&text=unbelievably"])
def test_space_plays_after_present(visit, server, path):
    app = visit("").follow(f"{server.url}/{path}")
    for button in ("Present", "Present the step before"):
        app.click(button)
        app.page.keyboard.press("Space")
        expect(app.page.get_by_role("button", name="Pause")).to_be_visible()
        expect(app.page.get_by_test_id("stHeader")).to_be_hidden()


def test_no_handler_returns_false_and_so_cancels_its_event():
    returning = re.compile(r"\.on[a-z]+ = \([^)]*\) =>\s*[^\s{][^;{]*(&&|\|\||= false)")
    scripts = (REPOSITORY / "assets" / "js").rglob("*.js")
    assert [
        found[0] for path in scripts for found in returning.finditer(path.read_text("utf-8"))
    ] == []
