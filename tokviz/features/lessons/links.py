"""A page with its link parameters, as a lesson names it."""

from typing import Self

from pydantic import ValidationInfo, model_validator

from tokviz.errors import brief
from tokviz.features.lessons.link_values import (
    TOKENIZER_PARAMETERS,
    check_choice,
    check_value,
    choices_hint,
    known_tokenizer,
)
from tokviz.files.translations.registry import known_language
from tokviz.runtime.questions import STRICT, Link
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
    "width tied bits rest algorithm size first second share base top terms tick untick",
    "languages": "view tokenizer before after languages reference focus sentence real model "
    "requests fixed input output cached mix premiums prices typed",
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
"""With any other value the class would see another view, so the lesson does not open."""


class CheckedLink(Link):
    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        if self.page not in PAGES:
            raise ValueError(
                f"there is no page “{brief(self.page, 30)}”. {choices_hint(self.page, list(PAGES))}"
            )
        known = PAGES[self.page].split()
        for name, value in self.pairs():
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
            if choices := _CHOICES.get((self.page, name), "").split():
                check_choice(name, str(value), choices)
            if info.context == STRICT:
                check_value(self.page, name, str(value))
        if info.context == STRICT:
            self._check_rows()
        return self

    def _check_rows(self) -> None:
        """Compare's baseline and the map of Numbers are each one of the page's tokenizers."""
        rows = [str(value) for name, value in self.pairs() if name == "tokenizer"]
        for name, value in self.pairs():
            has_own_rows = len(rows) > 1 if name == "baseline" else name == "map" and bool(rows)
            if has_own_rows and catalogue.title_of(value) not in map(catalogue.title_of, rows):
                check_choice(name, value, rows)

    @property
    def tokenizer_names(self) -> list[str]:
        return [str(value) for name, value in self.pairs() if name in TOKENIZER_PARAMETERS]
