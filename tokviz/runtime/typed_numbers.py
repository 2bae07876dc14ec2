"""Numbers as people type them into a form, and as links carry them."""

import re
import unicodedata
from typing import Literal

from pydantic import BaseModel

from tokviz.errors import InputError, NumberError, brief
from tokviz.models.prices import Rates
from tokviz.runtime.options import Short

MOST_REQUESTS = 10**12
MOST_TOKENS = 10**8
_MOST_DOLLARS = 10**5
# Groups of three, or India's groups of two. "1,5" is neither, and is refused.
_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[, ]\d{2,3})*[, ]\d{3}|\d*)(\.\d*)?\s*([kmb]?)", re.ASCII)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_COUNTED = re.compile(r"(?<=[\dkmb])\s*(tokens?|requests?|calls?)$")
_SIZE = re.compile(
    r"([1-9]\d{0,4})\s*(?:px)?\s*(?:[x×*]|by|\s)\s*([1-9]\d{0,4})\s*(?:px)?", re.ASCII
)

Unit = Literal["$", "%", "×"]
_UNITS = {
    "$": re.compile(r"^\$\s*|\s*\$$"),
    "%": re.compile(r"\s*%$"),
    "×": re.compile(r"^[×x]\s*|\s*[×x]$"),
}


class PriceForm(BaseModel, frozen=True):
    """A model's prices and window as they were typed. An empty field is the listed one."""

    input: Short = ""
    cached: Short = ""
    output: Short = ""
    window: Short = ""


def _plain(typed: str) -> str:
    """Full-width digits and no-break spaces as ASCII. A power, as in 10², is no such digit."""
    folded = (
        char if unicodedata.category(char) == "No" else unicodedata.normalize("NFKC", char)
        for char in typed
    )
    return "".join(folded).strip().lower()


def typed_number(typed: str, field: str, most: float, unit: Unit | None = None) -> float | None:
    """None for an empty field. The only sign that may be typed with it is the field's `unit`."""
    if not (text := _plain(typed)):
        return None
    if unit:
        text = _UNITS[unit].sub("", text, count=1)
    found = _NUMBER.fullmatch(text)
    if not found or not re.search(r"\d", text):
        raise NumberError(
            f"{field} is “{brief(typed, 20)}”. "
            "Type a plain number from 0 up, with a point for decimals, such as 2.5 or 1,000."
        )
    value = round(float(re.sub("[, ]", "", found[1]) + (found[2] or "")) * _SCALES[found[3]], 9)
    if value > most:
        raise InputError(f"{field} is over the limit of {most:,}.")
    return value


def typed_count(typed: str, field: str, most: int) -> int:
    text = _COUNTED.sub("", _plain(typed))
    value = (typed_number(text, field, most) or 0) if _NUMBER.fullmatch(text) else None
    # To many people, 1.000 is a thousand.
    if value is None or value != int(value) or re.fullmatch(r"\d+\.\d{3}", text):
        raise NumberError(f"{field} is “{brief(typed, 20)}”. Type a whole number, such as 1,000.")
    return int(value)


def typed_tokens(typed: str, field: str, whole: int | None, whole_name: str) -> int:
    """A number of tokens, or a percentage of `whole`, rounded down."""
    if not _plain(typed).endswith("%"):
        return typed_count(typed, field, MOST_TOKENS)
    percent = typed_number(typed, f"{field}, as a percentage,", 100, "%") or 0
    if whole is None:
        raise InputError(
            f"{field} is “{brief(typed, 20)}” of {whole_name}, which is not known. "
            "Type a number of tokens."
        )
    return int(round(whole * percent / 100, 6))


def typed_size(typed: str) -> tuple[int, int] | None:
    """An image's width and height in pixels, or None for an empty field."""
    if not (text := _plain(typed)):
        return None
    found = _SIZE.fullmatch(text)
    if not found:
        raise NumberError(
            f"“{brief(typed, 40)}” is not the size of an image. Give its width and height in "
            "pixels, such as 1024x768."
        )
    return int(found[1]), int(found[2])


def typed_rates(form: PriceForm, model: str) -> Rates:
    window = typed_count(form.window, f"The context window of {model}", MOST_TOKENS)
    if form.window.strip() and not window:
        raise InputError(f"The context window of {model} must be above 0, or left empty.")
    return Rates(
        typed_number(form.input, f"The input price of {model}", _MOST_DOLLARS, "$"),
        typed_number(form.cached, f"The cached price of {model}", _MOST_DOLLARS, "$"),
        typed_number(form.output, f"The output price of {model}", _MOST_DOLLARS, "$"),
        window or None,
    )
