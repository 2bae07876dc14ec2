"""The tokenizers on the page, and the wording about them that the views share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from tokviz._wording import joined
from tokviz.features.numbers.groups import habit
from tokviz.features.numbers.places import Placed, placed
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.split import Options, split_text


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    engine: Engine
    leading_space: bool

    @property
    def policy(self) -> str:
        return habit(self.engine, self.leading_space).policy

    def place(self, number: str) -> Placed:
        lead = " " * self.leading_space
        return placed(split_text(self.engine, lead + number, Options()), len(lead))

    @property
    def heading_html(self) -> str:
        return f"<strong>{escape(self.title)}</strong><small>{self.policy}</small>"


def those(columns: Sequence[Column], test: Callable[[Column], object]) -> str:
    return joined([column.title for column in columns if test(column)])
