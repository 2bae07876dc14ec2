"""From a written number and a tokenizer to its digits' place values, and where its tokens fall."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from tokviz._wording import joined
from tokviz.features.numbers.groups import behaviour
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import INSERTED, UNKNOWN, char_offsets
from tokviz.tokenizers.split import Options, Split, split_text

_SIGN = r"[-+−]?[$€£¥₹]?"
_GAPS = "'’_ \u00a0\u202f٬"
# The first that fits decides, so 1,234 is over a thousand, and 1,23 and 1.234 are not.
_FORMS = [
    re.compile(rf"{_SIGN}(?P<whole>{whole})(?:{point}\d+)?%?")
    for whole, point in (
        (r"\d+", "[.٫．]"),
        (rf"\d{{1,3}}(?:[,，{_GAPS}]\d{{2,3}})*[,，{_GAPS}]\d{{3}}", "[.٫．]"),
        (rf"\d{{1,3}}(?:[.{_GAPS}]\d{{3}})+", ","),
        (r"\d+", ","),
    )
]


@dataclass(frozen=True)
class Notation:
    places: dict[int, int]
    """For each digit before the point, by its index: 0 for the ones, 1 for the tens, and so on."""
    tail: int
    """How many characters follow the ones."""

    @property
    def is_grouped(self) -> bool:
        """It has separators of its own, which may follow India's groups and not the thousands."""
        return bool(self.places) and max(self.places) - min(self.places) >= len(self.places)

    def group_of(self, place: int) -> int:
        if not self.is_grouped:
            return place // 3
        index = next(index for index, each in self.places.items() if each == place)
        return index + place  # This sum is the same for neighbours, until a separator parts them.


def read_places(text: str) -> Notation:
    """A date or anything else that is no number has no places."""
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if found is None:
        return Notation({}, 0)
    digits = [index for index in range(*found.span("whole")) if text[index].isdecimal()]
    return Notation(
        {index: n for n, index in enumerate(reversed(digits))}, len(text) - found.end("whole")
    )


@dataclass(frozen=True)
class Placed:
    """A number as one tokenizer splits it."""

    split: Split
    lead: int
    """How many spaces were put before the number. They are no part of it."""
    notation: Notation
    token_places: list[list[int]]
    """For each token that stands on the number, the places of its digits, if they are known."""

    @property
    def extra(self) -> int:
        """How many tokens stand only for the space before it, or for a marker."""
        return len(self.split) - len(self.token_places)

    @property
    def is_unknown(self) -> bool:
        dropped = (self.split.data[start:end] for start, end in self.split.dropped.tolist())
        return bool((self.split.spans.flags & UNKNOWN).any()) or any(raw.strip() for raw in dropped)

    @property
    def cuts_across(self) -> bool:
        """Some token holds digits from both sides of a thousands boundary."""
        return any(len({*map(self.notation.group_of, places)}) > 1 for places in self.token_places)

    @property
    def cuts(self) -> set[int]:
        """Each place that is the lowest of its token, but for the ones."""
        return {min(places) for places in self.token_places if places} - {0}


def placed(split: Split, lead: int) -> Placed:
    notation, offsets = read_places(split.text[lead:]), char_offsets(split.data).tolist()
    spans = split.spans
    columns = zip(spans.starts.tolist(), spans.ends.tolist(), spans.flags.tolist(), strict=True)
    token_places = [
        [place for index, place in notation.places.items() if start <= offsets[index + lead] < end]
        for start, end, flags in columns
        if end > lead and not flags & INSERTED
    ]
    if not split.engine.has_ids:
        token_places = [[] for _ in token_places]
    return Placed(split, lead, notation, token_places)


@dataclass(frozen=True)
class Column:
    """One of the page's tokenizers."""

    key: str
    title: str
    engine: Engine
    leading_space: bool

    @property
    def policy(self) -> str:
        return behaviour(self.engine, self.leading_space).policy

    @property
    def lead(self) -> str:
        return " " if self.leading_space else ""

    def place(self, number: str) -> Placed:
        return placed(split_text(self.engine, self.lead + number, Options()), len(self.lead))

    @property
    def heading_html(self) -> str:
        return f"<strong>{escape(self.title)}</strong><small>{self.policy}</small>"


def here(columns: Sequence[Column]) -> str:
    """Limits a finding to the tokenizers whose boundaries are known."""
    return "here" if all(column.engine.has_ids for column in columns) else "drawn here"


def counts_only(columns: Sequence[Column]) -> str:
    """Gives the finding where no tokenizer's boundaries are known, and otherwise nothing."""
    if any(column.engine.has_ids for column in columns):
        return ""
    return "Claude’s tokens can be counted, but where they cut a number is not published"


def titles_where(columns: Sequence[Column], test: Callable[[Column], object]) -> str:
    return joined([column.title for column in columns if test(column)])
