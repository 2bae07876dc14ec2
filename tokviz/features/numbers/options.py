"""The settings of the Numbers page, and the readers of the numbers that were typed into them."""

import re
import unicodedata
from typing import Literal

from tokviz._limits import MAX_COMPARED, MAX_MAPPED_INTEGERS, MAX_NUMBER_CHARS, MAX_TYPED_NUMBERS
from tokviz.errors import InputError, NumberError, brief
from tokviz.features.numbers.arithmetic import Operation
from tokviz.features.numbers.maps import Colouring
from tokviz.runtime.options import PageOptions, Short, Text, TokenizerName, check_choice, setting
from tokviz.tokenizers.catalogue import title_of
from tokviz.tokenizers.split import to_utf8

View = Literal["split", "map", "years", "length", "arithmetic", "formats"]

_MOST_DIGITS = 18
_UNGROUPED = re.compile(r"^([-+−]?[$€£¥₹]?)([1-9][0-9]*)((?:\.[0-9]+)?%?)$")
_INTEGER = re.compile(r"-?(\d+|\d{1,3}([, _]\d{2,3})*[, _]\d{3})", re.ASCII)


class Options(PageOptions):
    tokenizer: tuple[TokenizerName, ...] = setting(
        ("gpt2", "cl100k_base", "mistral-v1", "bert-base-uncased"),
        is_essential=True,
        min_length=1,
        max_length=MAX_COMPARED,
    )
    view: View = setting("split", is_essential=True)
    text: Text = setting("7\n380\n521\n2024\n98765\n1234567\n80000000\n9.11", is_entered=True)
    space: bool = False
    commas: bool = False
    map: TokenizerName = ""
    """The tokenizer that the map shows, if not the first."""
    from_: Short = setting("0", alias="from", is_entered=True)
    to: Short = setting("9,999", is_entered=True)
    colour: Colouring = "count"
    a: Short = setting("48375", is_entered=True)
    b: Short = setting("976248", is_entered=True)
    op: Operation = "sum"

    def numbers(self) -> list[str]:
        to_utf8(self.text)  # It names the place of a lone surrogate.
        lines = [line.strip() for line in self.text.splitlines()]
        numbers = list(filter(None, lines))
        if len(numbers) > MAX_TYPED_NUMBERS:
            raise InputError(f"There are {len(numbers):,} numbers, and {MAX_TYPED_NUMBERS} fit.")
        for row, line in enumerate(lines, start=1):
            if len(line) > MAX_NUMBER_CHARS:
                raise InputError(
                    f"Line {row} is over {MAX_NUMBER_CHARS} characters. Put one number on a line."
                )
        return [_UNGROUPED.sub(_with_commas, each) for each in numbers] if self.commas else numbers

    def integers(self) -> range:
        first, last = _integer(self.from_, "“From”"), _integer(self.to, "“To”")
        if last < first:
            raise InputError(f"“To” is below “From”. Make it {first:,} or more.")
        if last - first >= MAX_MAPPED_INTEGERS:
            raise InputError(
                f"A map holds up to {MAX_MAPPED_INTEGERS:,} integers. "
                f"From {first:,}, it can go to {first + MAX_MAPPED_INTEGERS - 1:,}."
            )
        return range(first, last + 1)

    def operands(self) -> tuple[int, int]:
        return _operand(self.a, "The first number"), _operand(self.b, "The second number")

    def check(self) -> None:
        self.numbers()
        self.integers()
        self.operands()
        if self.map and title_of(self.map) not in map(title_of, self.tokenizer):
            check_choice("map", self.map, self.tokenizer)


def _with_commas(found: re.Match[str]) -> str:
    return f"{found[1]}{int(found[2]):,}{found[3]}"


def _integer(typed: str, field: str) -> int:
    plain = (" " if c.isspace() else str(unicodedata.decimal(c, c)) for c in typed.strip())
    text = "".join(plain).replace("−", "-")
    if not _INTEGER.fullmatch(text):
        said = f"is “{brief(typed, 24)}”" if text else "is empty"
        raise NumberError(f"{field} {said}. Type a whole number, such as 1234 or 1,234.")
    digits = re.sub("[, _]", "", text)
    if len(digits.lstrip("-")) > _MOST_DIGITS:
        raise InputError(f"{field} is over the limit of {_MOST_DIGITS} digits.")
    return int(digits)


def _operand(typed: str, field: str) -> int:
    if (value := _integer(typed, field)) < 0:
        raise InputError(f"{field} is negative. Columns and carries need a number from 0 up.")
    return value
