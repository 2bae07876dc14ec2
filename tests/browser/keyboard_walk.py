"""Through a page by keyboard alone."""

import pytest

from devtools.harness import settle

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


def walk_by_keyboard(page):
    """Tab must reach every control and leave again, and keys must work in each."""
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
