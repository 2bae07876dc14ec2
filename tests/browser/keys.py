"""Entering values as a person does. Playwright's `fill` presses no key, and so hides a dead one."""

_LONGEST_TYPED = 60


def type_into(field, text):
    """A long text, or one with a tab or a carriage return, goes in at once, as a paste does."""
    keyboard = field.page.keyboard
    field.click()
    keyboard.press("ControlOrMeta+a")
    if not text:
        keyboard.press("Delete")
    elif len(text) > _LONGEST_TYPED or set(text) & set("\t\r"):
        keyboard.insert_text(text)
    else:
        keyboard.type(text)


def pick_option(select, value):
    """From its open list, so that only the wanted option is ever chosen."""
    select.locator(f'option[value="{value}"]').wait_for(state="attached")
    values = select.evaluate("s => [...s.options].filter((o) => !o.disabled).map((o) => o.value)")
    select.click()
    for key in ["Home", *["ArrowDown"] * values.index(value), "Enter"]:
        select.page.keyboard.press(key)


def slide_to(slider, steps):
    """That many steps from its left end."""
    slider.press("Home")
    for _ in range(steps):
        slider.page.keyboard.press("ArrowRight")
