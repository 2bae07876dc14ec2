"""The values that each link parameter takes. A page passes over any other, in silence."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from typing import get_args

from tokviz._paths import read_asset
from tokviz._wording import joined
from tokviz.errors import brief
from tokviz.features.glitch.categories import CATEGORIES
from tokviz.features.glitch.survey import Ranking
from tokviz.features.numbers.arithmetic import Operation
from tokviz.features.numbers.maps import Colouring
from tokviz.features.train.corpus import Unit, WordRule
from tokviz.features.vocabulary.index import KINDS, SCRIPTS
from tokviz.features.vocabulary.search import Mode
from tokviz.features.vocabulary.trainers import Algorithm
from tokviz.files.remote import HUB_REPO
from tokviz.files.translations.registry import known_language
from tokviz.models.listing import models
from tokviz.models.weights import BUILT_IN
from tokviz.tokenizers import catalogue

_SWITCHES = {
    *("add_special", "parse_special", "whitespace", "versions", "space", "commas"),
    *("quiz", "tied", "real", "generation"),
}
TOKENIZER_PARAMETERS = {"tokenizer", "baseline", "map", "other", "base", "before", "after"}
_WHOLE = r"\d{1,9}"
_TYPED = r"(\$?\d[\d,. ]*[kmb%]?)?"
# Each pattern, what it is called, and the parameters of each page that must match it.
_NUMBERS = [
    (r"[1-9]\d{0,8}", "a whole number from 1", {"explore": "token", "languages": "sentence"}),
    (
        _WHOLE,
        "a whole number",
        {"glitch": "token", "train": "merges vocab_size min_count prune step"},
    ),
    (r"[\d\s,;\[\]]*", "a list of ids", {"explore": "ids"}),
    (
        _TYPED,
        "a number",
        {
            "numbers": "from to a b",
            "vocabulary": "shortest longest entries width rest size top",
            "languages": "requests fixed input output cached",
            "chat": "reserve calls window input cached output",
            "chunks": "size overlap",
        },
    ),
]


def known_tokenizer(name: str) -> str:
    if not (catalogue.find(name) or HUB_REPO.fullmatch(name)):
        nearest = catalogue.nearest(name)
        advice = f"Did you mean {nearest}?" if nearest else "`tokviz list` has the names."
        raise ValueError(f"there is no tokenizer called “{brief(name, 60)}”. {advice}")
    return name


def choices_hint(given: str, known: list[str]) -> str:
    close = get_close_matches(given[:100], known, n=1)
    return f"Did you mean {close[0]}?" if close else f"There are {joined(known)}."


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        hint = choices_hint(value, [*filter(None, choices)])
        raise ValueError(f"{name} cannot be “{brief(value, 30)}”. {hint}")


def check_value(page: str, name: str, value: str) -> None:
    if name in _SWITCHES and value.lower() not in ("0", "1", "true", "false"):
        raise ValueError(f"{name} cannot be “{brief(value, 30)}”. It is true or false")
    if name in TOKENIZER_PARAMETERS:
        known_tokenizer(value)
    if page == "vocabulary" and name in ("first", "second"):
        known_language(value)
    if page == "languages" and name in ("mix", "premiums", "prices"):
        for row in value.split(","):
            _check_row(name, *row.split(":"))
    if choices := _choices(page, name, value):
        check_choice(name, value, choices)
    for pattern, kind, pages in _NUMBERS:
        if name in pages.get(page, "").split() and not re.fullmatch(pattern, value.lower()):
            raise ValueError(f"{name} cannot be “{brief(value, 30)}”. It is {kind}")


def _check_row(name: str, subject: str, *figures: str) -> None:
    if name == "mix":
        known_language(subject)
    else:
        check_choice("A model in prices", subject, [*models(), "custom"])
    if name == "premiums" and figures:
        known_language(figures[0])
        figures = figures[1:]
    for figure in figures:
        if not re.fullmatch(_TYPED, figure.lower().replace("%2c", ",").replace("%25", "%")):
            raise ValueError(f"{name} has “{brief(figure, 30)}” where a number goes")


def _choices(page: str, name: str, value: str) -> Collection[str]:
    """Empty where any value will do."""
    match page, name:
        case "glitch" | "vocabulary", "model":
            return () if HUB_REPO.fullmatch(value) else BUILT_IN
        case "languages", "model":
            return [*models(), "custom"]
        case "chat", "model":
            is_known = not value or value.startswith("custom:") or catalogue.find(value)
            return () if is_known else [*models()]
        case "chat", "template":
            return ["", "pasted", *(entry.name for entry in catalogue.template_lenders())]
        case "train", "corpus":
            return [
                each["key"] for each in tomllib.loads(read_asset("train/corpora.toml"))["corpus"]
            ]
    fixed: dict[tuple[str, str], Collection[str]] = {
        ("numbers", "colour"): get_args(Colouring),
        ("numbers", "op"): get_args(Operation),
        ("glitch", "rank"): get_args(Ranking),
        ("glitch", "category"): [*CATEGORIES, "all"],
        ("train", "unit"): get_args(Unit),
        ("train", "words"): get_args(WordRule),
        ("train", "beat"): ["0", "1", "2", "3"],
        ("vocabulary", "by"): get_args(Mode),
        ("vocabulary", "kind"): ["", *KINDS],
        ("vocabulary", "script"): ["", *SCRIPTS[1:]],
        ("vocabulary", "bits"): ["32", "16", "8", "4"],
        ("vocabulary", "algorithm"): get_args(Algorithm),
        ("vocabulary", "share"): [str(share) for share in range(0, 101, 10)],
    }
    return fixed.get((page, name), ())
