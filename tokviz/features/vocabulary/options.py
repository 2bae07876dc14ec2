"""The settings of the Vocabulary page, and the numbers that are read from them."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal, Self

from tokviz._limits import MAX_TRAINED_ENTRIES
from tokviz.errors import InputError
from tokviz.features.vocabulary.extension import LISTED_TERMS
from tokviz.features.vocabulary.index import KINDS, SCRIPTS
from tokviz.features.vocabulary.search import Mode, Query
from tokviz.features.vocabulary.sizes import Shape
from tokviz.features.vocabulary.trainers import BYTES, Algorithm
from tokviz.runtime.options import (
    ModelName,
    PageOptions,
    Place,
    Short,
    Text,
    TokenizerName,
    check_choice,
    checked_in_links,
    setting,
    shared_tokenizer,
)
from tokviz.runtime.typed_numbers import MOST_REQUESTS, MOST_TOKENS, typed_count
from tokviz.translations.registry import known_language

_MOST_WIDTH = 1_000_000
_MOST_TICKS = 2_000

LINK_PARAMETERS = {
    "search": "search by script kind shortest longest",
    "makeup": "",
    "longest": "search by script kind shortest longest",
    "overlap": "other",
    "vectors": "model text",
    "calculator": "entries width tied bits rest",
    "tradeoff": "width tied",
    "train": "algorithm size",
    "mix": "first second share size",
    "extend": "base top width terms tick untick",
}
"""A link holds and sets only its own view's parameters, and `tokenizer`."""
LINKED_OPTIONS = {
    "tradeoff": {"tokenizer": "against"},
    "train": {"tokenizer": "against"},
    "mix": {"size": "mix_size"},
    "extend": {"width": "row_width"},
}
"""In these views, a link's parameter stands for an option of another name."""


_Kind = Annotated[Short, checked_in_links(partial(check_choice, "kind", choices=["", *KINDS]))]
_Script = Annotated[Short, checked_in_links(partial(check_choice, "script", choices=SCRIPTS))]
_Language = Annotated[Short, checked_in_links(known_language)]


class Options(PageOptions):
    tokenizer: TokenizerName = shared_tokenizer()
    view: Literal[*LINK_PARAMETERS] = setting("search", is_essential=True)  # type: ignore[valid-type]
    search: Short = setting("token", is_entered=True)
    by: Mode = "text"
    script: _Script = ""
    kind: _Kind = ""
    shortest: Short = setting("", is_entered=True)
    longest: Short = setting("", is_entered=True)
    offset: Place = setting(0, in_link=False)
    """The first of the matching entries that is listed."""
    other: TokenizerName = "o200k_base"
    model: ModelName = "pythia"
    text: Text = setting("The cat saw the other cat.", is_entered=True)
    entries: Short = setting("128,256", is_entered=True)
    width: Short = setting("4,096", is_entered=True)
    tied: bool = False
    bits: Literal["32", "16", "8", "4"] = "16"
    rest: Short = setting("6,979,588,096", is_entered=True)
    corpus: Short = setting("", in_link=False)
    """An upload's handle, or nothing for the clinical sample."""
    against: TokenizerName = setting("cl100k_base", in_link=False)
    """It is not the shared tokenizer, or one that was just trained would be held against itself."""
    algorithm: Algorithm = "byte-bpe"
    size: Short = setting("2,000", is_entered=True)
    translations: Short = setting("", in_link=False)
    """An upload's handle, or nothing for FLORES-200."""
    first: _Language = "eng_Latn"
    second: _Language = "hin_Deva"
    share: Literal["0", "10", "20", "30", "40", "50", "60", "70", "80", "90", "100"] = "30"
    mix_size: Short = setting("4,000", in_link=False, is_entered=True)
    base: TokenizerName = "bert-base-uncased"
    top: Short = setting("50", is_entered=True)
    row_width: Short = setting("", in_link=False, is_entered=True)
    terms: Text = setting("", is_entered=True)
    tick: tuple[Short, ...] = setting((), is_entered=True, max_length=_MOST_TICKS)
    untick: tuple[Short, ...] = setting((), is_entered=True, max_length=_MOST_TICKS)

    @classmethod
    def from_link(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        pairs = [*pairs, ("search", "")]  # A link without a search lists every token.
        linked = LINKED_OPTIONS.get(dict(reversed(pairs)).get("view", ""), {})
        return super().from_link((linked.get(name, name), text) for name, text in pairs)

    def query(self) -> Query:
        shortest = typed_count(self.shortest, "The shortest length", MOST_TOKENS)
        longest = typed_count(self.longest, "The longest length", MOST_TOKENS)
        limit = longest if self.longest.strip() else None
        return Query(self.search, self.by, self.script, self.kind, shortest, limit)

    def embedding_width(self) -> int:
        return _positive(self.width, "The width", _MOST_WIDTH)

    def shape(self) -> Shape:
        entries = _positive(self.entries, "The vocabulary size", MOST_TOKENS)
        rest = typed_count(self.rest, "The rest of the model", 100 * MOST_REQUESTS)
        return Shape("Yours", entries, self.embedding_width(), self.tied, rest)

    def trained_size(self) -> int:
        typed = self.mix_size if self.view == "mix" else self.size
        size = typed_count(typed, "The vocabulary size", MOST_TOKENS)
        if not BYTES <= size <= MAX_TRAINED_ENTRIES:
            raise InputError(
                f"The vocabulary size must be from {BYTES} to {MAX_TRAINED_ENTRIES:,}."
            )
        return size

    def top_terms(self) -> int:
        return typed_count(self.top, "The number of terms", LISTED_TERMS)

    def new_row_width(self) -> int:
        """It is 0 if the field is empty."""
        return typed_count(self.row_width, "The width", _MOST_WIDTH)

    def check(self) -> None:
        for read in (self.query, self.shape, self.trained_size, self.top_terms, self.new_row_width):
            read()


def _positive(typed: str, name: str, most: int) -> int:
    if not (value := typed_count(typed, name, most)):
        raise InputError(f"{name} must be at least 1.")
    return value
