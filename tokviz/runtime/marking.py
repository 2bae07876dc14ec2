"""A student's prediction in, a verdict and how the prediction was read out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple

from tokviz._wording import plural

Verdict = Literal["right", "close", "other"]


class Mark(NamedTuple):
    verdict: Verdict
    reading: str
    """What the prediction was taken to say. Empty if it could not be read."""


@dataclass(frozen=True)
class OptionKey:
    right: Sequence[str]

    def mark(self, guess: str) -> Mark:
        return Mark("right" if guess in self.right else "other", guess)


# Each stands for the space in front of a word.
_SPACE_MARKERS = "▁Ġ␣"
_CURLY_QUOTES = str.maketrans("‘’“”", "''\"\"")
# What students write after the pieces: how many they are, or what a merge makes.
_TOTAL = re.compile(r"(?:^|[\s(,=]+)(one|\d{1,3}) (?:token|piece)s?[).\s]*$", re.IGNORECASE)
_OUTCOME = re.compile(r"(?<=\S)\s*(?:=>|->|→|=|\bgives\b|\bbecomes\b)\s*\S+\s*$")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


@dataclass(frozen=True)
class PiecesKey:
    """Only the boundaries count: markers, case and spaces may be written or left out."""

    forms: Sequence[Sequence[str]]
    """The right pieces, in each way that they may be spelled. A token of spaces is empty."""

    def mark(self, guess: str) -> Mark:
        total = _TOTAL.search(guess)
        if total and _folded(total[0]) not in _folded("".join(self.forms[0])):
            guess = guess[: total.start()]
            if not guess.strip():
                return self._mark_total(1 if total[1].isalpha() else int(total[1]))
        readings = [(_read_pieces(guess, form), form) for form in self.forms]
        for pieces, form in readings:
            # A token that is only a space is asked of those who wrote one.
            wanted = form if "" in pieces else [*filter(None, form)]
            if [*map(_folded, pieces)] == [*map(_folded, wanted)]:
                return Mark("right", _pieces_said(pieces))
        return Mark("other", _pieces_said(readings[0][0]))

    def _mark_total(self, total: int) -> Mark:
        """A number of pieces says where the boundaries are only if there are none."""
        if total != len(self.forms[0]):
            return Mark("other", plural(total, "piece"))
        return Mark("right" if total == 1 else "close", plural(total, "piece"))


@dataclass(frozen=True)
class PairKey:
    left: str
    right: str
    is_lower_case: bool = True
    """The corpus has no capitals, so one in a prediction means nothing."""

    def mark(self, guess: str) -> Mark:
        halves = [half.removeprefix("##") for half in (self.left, self.right)]
        guess = guess.lower() if self.is_lower_case else guess
        if not set("".join(halves)) & set("=>→"):
            guess = _OUTCOME.sub("", guess)
        guess = re.sub(r"(?<=\S) +(?:and|with|plus) +(?=\S)", " ", guess)
        # This is how Train's quiz writes a pick, whose halves may be plus signs.
        pieces = halves if guess == f"{self.left}+{self.right}" else _read_pieces(guess, halves)
        if pieces not in (halves, ["".join(halves)]):
            return Mark("other", " + ".join(filter(None, pieces)))
        # In WordPiece, h + ##u and ##h + ##u are two pairs.
        if "##" in guess and self.right.startswith("##"):
            marker = "##" if re.match(r"[^\w#]*##", guess) else ""
            if marker + halves[0] != self.left:
                return Mark("other", f"{marker}{halves[0]} + {self.right}")
        return Mark("right", f"{self.left} + {self.right}")


def _folded(piece: str) -> str:
    return "".join(unicodedata.normalize("NFC", piece).casefold().split())


def _pieces_said(pieces: list[str]) -> str:
    shown = " | ".join(piece or "␣" for piece in pieces)
    return f"{shown} ({plural(len(pieces), 'piece')})" if pieces else ""


def _read_pieces(guess: str, right: Sequence[str]) -> list[str]:
    """The first reading that spells the text, where its own signs may also be what parts it."""
    text = "".join(right)
    # A phone curls the quotes that are typed on it.
    if text.translate(_CURLY_QUOTES) == text:
        guess = guess.translate(_CURLY_QUOTES)
    readings = [
        [piece for part in parts for piece in _cut(part, text)] for parts in _partings(guess, text)
    ]
    spells = (each for each in readings if _folded("".join(each)) == _folded(text))
    return next(spells, readings[0])


def _partings(guess: str, text: str) -> Iterator[list[str]]:
    yield [guess]
    yield guess.replace("##", " ").split()
    yield [single or double for single, double in _QUOTED.findall(guess)]
    for sign in dict.fromkeys(filter(_is_sign, text)):
        for separator in (f" {sign} ", f"{sign} ", sign):
            yield guess.split(separator)


def _is_sign(char: str) -> bool:
    kind = unicodedata.category(char)
    return kind.startswith("P") or kind in ("Sm", "Sk")


def _cut(part: str, text: str) -> Iterator[str]:
    """At spaces, at markers, and at every sign that the text does not have."""
    parted = "".join(" " if _is_sign(char) and char not in text else char for char in part)
    markers = "".join(marker for marker in _SPACE_MARKERS if marker not in text)
    for piece in re.findall(rf"[{markers}\0]+[^\s{markers}]*|[^\s{markers}]+", parted):
        yield piece.lstrip(markers)


_SCALES = {
    "hundred": 100,
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("m", "mn", "mio", "million", "millions"), 10**6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 10**9),
    **dict.fromkeys(("t", "trillion"), 10**12),
}
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
_AMOUNT = re.compile(
    rf"""(?:about|around|roughly|approx\.?|maybe|[~≈×x])?\s*
    (?P<digits>[0-9][0-9.,' ]*?(?:e\+?[0-9]{{1,2}})?|\.[0-9]+|{"|".join(_WORDS)})\s*
    (?P<scale>{"|".join(_SCALES)})?\s*
    (?:[×x]|times|tokens?|pieces?|numbers?|integers?|param(?:eter)?s?)?\s*[.?!]?""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*")
_CLOSE_SHARE = 0.1
_RIGHT_SHARE = 0.005


@dataclass(frozen=True)
class NumberKey:
    value: float
    unit: str = ""
    tolerance: float = _CLOSE_SHARE
    """The share by which a guess may miss and be close."""
    is_count: bool = True
    """A count is right only if it is exact. Any other number may be rounded to two figures."""
    usual_scale: int = 1
    """What the question asks in, such as millions. A number in full is read too."""

    def mark(self, guess: str) -> Mark:
        if (said := self._read(guess)) is None:
            return Mark("other", "")
        miss = abs(float(said) - self.value) / (self.value or 1)
        is_rounded = len(said.as_tuple().digits) > 1 and miss < 0.05 and self._rounds_to(said)
        is_right = not miss if self.is_count else miss <= _RIGHT_SHARE or is_rounded
        verdict: Verdict = "right" if is_right else "close" if miss <= self.tolerance else "other"
        return Mark(verdict, f"{said.normalize():,f}{self.unit}")

    def _rounds_to(self, said: Decimal) -> bool:
        return Decimal(self.value).quantize(said, ROUND_HALF_UP) == said

    def _read(self, guess: str) -> Decimal | None:
        """All of it or nothing: "3 or 4" is no number."""
        # A power, as in 10², is no digit.
        if any(unicodedata.category(char) == "No" for char in guess):
            return None
        found = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", guess).strip().lower())
        if not found or (number := self._plain(found["digits"].strip(), found["scale"])) is None:
            return None
        if found["scale"]:
            scale = _SCALES[found["scale"]]
        else:
            is_in_full = float(number) * self.usual_scale**0.5 > self.value
            scale = 1 if is_in_full else self.usual_scale
        return number.scaleb(len(str(scale)) - 1)

    def _plain(self, digits: str, scale: str | None) -> Decimal | None:
        if digits.isalpha():
            return Decimal(_WORDS[digits])
        if grouped := _GROUPED.fullmatch(digits):
            # One point before three digits is a decimal point, unless only a whole number fits.
            is_decimal = digits.count(".") == 1 and (scale or not self.is_count)
            return Decimal(digits if is_decimal else digits.replace(grouped[1], ""))
        plain = re.sub(r",(?=[0-9]{3}[,.])", "", digits).replace(",", ".")
        is_number = re.fullmatch(r"[0-9]{0,18}\.?[0-9]{1,9}(e\+?[0-9]{1,2})?", plain)
        return Decimal(plain) if is_number else None


Key = OptionKey | PiecesKey | PairKey | NumberKey
