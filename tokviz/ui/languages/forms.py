"""The money form's fields, as people type them and as links carry them."""

import re
import unicodedata

from tokviz.analysis.languages.bill import Portion, Workload
from tokviz.analysis.languages.study import Scene
from tokviz.analysis.prices import Rates
from tokviz.errors import InputError, brief
from tokviz.ui.messages import MixRow, MoneyForm, PriceForm

MOST_REQUESTS = 10**12
MOST_TOKENS = 10**8
_MOST_DOLLARS = 10**5
_MOST_PREMIUM = 1_000
_EXAMPLE_MIX = {"eng_Latn": 50, "spa_Latn": 20, "hin_Deva": 15, "arb_Arab": 10, "jpn_Jpan": 5}
_OWN_MIX_LANGUAGES = 10
# Groups of three, or India's groups of two. "1,5" is neither, and is refused.
_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[, ]\d{2,3})*[, ]\d{3}|\d*)(\.\d*)?\s*([kmb]?)", re.ASCII)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def _number(typed: str, field: str, most: float) -> float | None:
    text = unicodedata.normalize("NFKC", typed).strip().lower().removeprefix("$").rstrip("%×x ")
    if not typed.strip():
        return None
    found = _NUMBER.fullmatch(text)
    if not found or not re.search(r"\d", text):
        raise InputError(
            f"{field} is “{brief(typed, 20)}”. "
            "Type a plain number from 0 up, with a point for decimals, such as 2.5 or 1,000."
        )
    value = round(float(re.sub("[, ]", "", found[1]) + (found[2] or "")) * _SCALES[found[3]], 9)
    if value > most:
        raise InputError(f"{field} is over the limit of {most:,}.")
    return value


def _count(typed: str, field: str, most: int) -> int:
    value = _number(typed, field, most) or 0
    # To many people, 1.000 is a thousand.
    if value != int(value) or re.fullmatch(r"\d+\.\d{3}", typed.strip()):
        raise InputError(f"{field} is “{brief(typed, 20)}”. Type a whole number, such as 1,000.")
    return int(value)


def workload(form: MoneyForm) -> Workload:
    return Workload(
        _count(form.requests, "Requests a month", MOST_REQUESTS),
        _count(form.fixed, "Fixed tokens", MOST_TOKENS),
        _count(form.input, "Input tokens", MOST_TOKENS),
        _count(form.output, "Output tokens", MOST_TOKENS),
        (_number(form.cached, "The cache hit rate", 100) or 0) / 100,
    )


def rates(form: PriceForm, model: str) -> Rates:
    return Rates(
        _number(form.input, f"The input price of {model}", _MOST_DOLLARS),
        _number(form.cached, f"The cached price of {model}", _MOST_DOLLARS),
        _number(form.output, f"The output price of {model}", _MOST_DOLLARS),
        _count(form.window, f"The context window of {model}", MOST_TOKENS) or None,
    )


def mix_rows(scene: Scene, typed: list[MixRow] | None) -> list[MixRow]:
    """What was typed or, until then, an example."""
    languages = scene.study.languages
    if typed is not None:
        return typed
    if scene.study.own:
        codes = list(languages)[:_OWN_MIX_LANGUAGES]
        each, spare = divmod(100, len(codes))
        shares = {code: each + spare * (n == 0) for n, code in enumerate(codes)}
    else:
        shares = _EXAMPLE_MIX
    return [MixRow(code=code, share=str(share)) for code, share in shares.items()]


def mix(scene: Scene, rows: list[MixRow]) -> list[Portion]:
    portions = []
    for row in rows:
        language = scene.study.languages.get(row.code)
        if language is None:
            raise InputError(
                f"The mix has “{brief(row.code, 30)}”, which {scene.study.title} lacks. Remove it."
            )
        share = _number(row.share, f"The share of {language.name}", MOST_REQUESTS)
        premium = _number(row.premium, f"The premium of {language.name}", _MOST_PREMIUM)
        if premium == 0:
            raise InputError(f"The premium of {language.name} must be above 0, or left empty.")
        if share:
            portions.append(Portion(language, share, premium))
    if not portions:
        raise InputError("The language mix is empty. Give at least one language a share.")
    return portions
