"""A page with its link parameters, as a lesson names it."""

from difflib import get_close_matches
from typing import Any, Self
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, model_validator

from tokviz._wording import joined
from tokviz.analysis.languages import registry
from tokviz.errors import brief
from tokviz.files.remote import HUB_REPO
from tokviz.tokenizers import catalogue

_SPECIAL = "add_special parse_special"
PAGES = {
    "explore": f"tokenizer text ids view {_SPECIAL} whitespace why token",
    "compare": f"tokenizer text baseline view {_SPECIAL} revised versions",
    "numbers": "tokenizer view text space commas map from to colour a b op",
    "glitch": "model view rank category search token text",
    "train": (
        "corpus text algorithm unit words marker merges vocab_size min_count prune step "
        "beat word quiz"
    ),
    "vocabulary": "tokenizer view search by kind script shortest longest other model text entries "
    "width tied bits rest algorithm size first second share base top tick untick",
    "languages": "view tokenizer before after languages reference focus sentence real model "
    "requests fixed input output cached mix prices typed",
    "chat": (
        "tokenizer text view generation template jinja reserve calls model window input cached "
        "output"
    ),
    "chunks": "tokenizer text size overlap by",
}
"""Each page's link parameters. Its own page in docs/ explains them."""
_CHOICES = {
    ("explore", "view"): "text pieces ids bytes table",
    ("explore", "why"): "word pipeline stream",
    ("compare", "view"): "pieces text ids",
    ("numbers", "view"): "split map years length arithmetic formats",
    ("glitch", "view"): "histogram indicator ids effect scan method",
    ("train", "algorithm"): "bpe wordpiece unigram",
    (
        "vocabulary",
        "view",
    ): "search makeup longest overlap vectors calculator tradeoff train mix extend",
    ("languages", "view"): "premium sentence heat generations speakers table bill models method",
    ("chat", "view"): "prompt checks budget specials",
    ("chunks", "by"): "tokens sentences paragraphs",
}
"""A page passes over a value that it does not know, and the class would see something else."""


def known_language(code: str) -> str:
    if code not in registry.known():
        raise ValueError(f"“{brief(code, 30)}” is not a FLORES-200 code, such as hin_Deva")
    return code


def known_tokenizer(name: str) -> str:
    if not (catalogue.find(name) or HUB_REPO.fullmatch(name)):
        nearest = catalogue.nearest(name)
        advice = f"Did you mean {nearest}?" if nearest else "`tokviz list` has the names."
        raise ValueError(f"there is no tokenizer called “{brief(name, 60)}”. {advice}")
    return name


def choices_hint(given: str, known: list[str]) -> str:
    close = get_close_matches(given[:100], known, n=1)
    return f"Did you mean {close[0]}?" if close else f"There are {joined(known)}."


class Link(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)
    page: str

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.page not in PAGES:
            raise ValueError(
                f"there is no page “{brief(self.page, 30)}”. {choices_hint(self.page, list(PAGES))}"
            )
        known = PAGES[self.page].split()
        for name, value in self._pairs():
            if name not in known:
                raise ValueError(
                    f"{self.page} takes no “{brief(name, 30)}”. {choices_hint(name, known)}"
                )
            if not isinstance(value, str | int | float):
                raise ValueError(f"{name} must be text, a number, true or false")
            if name == "tokenizer":
                known_tokenizer(str(value))
            if self.page == "languages" and name in ("languages", "reference", "focus"):
                for code in str(value).split(","):
                    known_language(code)
            if (choices := _CHOICES.get((self.page, name), "").split()) and value not in choices:
                raise ValueError(
                    f"{name} cannot be “{brief(value, 30)}”. {choices_hint(str(value), choices)}"
                )
        return self

    def _pairs(self) -> list[tuple[str, Any]]:
        given = (self.model_extra or {}).items()
        return [(name, each) for name, v in given for each in (v if isinstance(v, list) else [v])]

    @property
    def tokenizer_names(self) -> list[str]:
        return [str(value) for name, value in self._pairs() if name == "tokenizer"]

    @property
    def query(self) -> str:
        pairs = [(name, int(v) if isinstance(v, bool) else v) for name, v in self._pairs()]
        # With no parameter at all, a page would open as the visitor last left it.
        return urlencode(pairs or [("view", "")])

    @property
    def href(self) -> str:
        """From the Lessons page."""
        return f"./{'' if self.page == 'explore' else self.page}?{self.query}"


def link(page: str, **parameters: object) -> Link:
    return Link.model_validate(
        {"page": page, **{k: v for k, v in parameters.items() if v is not False}}
    )
