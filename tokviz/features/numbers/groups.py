"""From a tokenizer to how many digits each token of an integer holds, and the rule behind it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import fmean

import numpy as np

from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.split import Options, split_text

Pattern = tuple[int, ...]
"""The digits in each token, from the left. Empty where some are unknown or dropped.

It is a zero for each token where the count is known, but not the boundaries.
"""

LONGEST = 24
_PROBES_OF_A_LENGTH = 60
_DIGITS = b"0123456789"
# A rule mostly holds from this share up, since a vocabulary may lack a few groups of digits.
_MOSTLY = 0.9
_SIZES = {2: "two", 3: "three", 4: "four"}


def patterns(
    engine: Engine, numbers: Sequence[str], *, leading_space: bool = False
) -> list[Pattern]:
    """A token without a digit, such as a lone space or `▁`, is in no pattern."""
    texts = [f" {number}" if leading_space else number for number in numbers]
    if engine.has_open_vocabulary:
        runs = [
            [_digits(t.piece.encode()) for t in split_text(engine, text, Options())]
            for text in texts
        ]
    else:
        with splitting_errors(engine):
            ids, counts = engine.encode_many(texts)
        distinct, places = np.unique(ids, return_inverse=True)
        token_digits = [
            0 if i == engine.unknown_id else _digits(engine.surface(i)) for i in distinct.tolist()
        ]
        digits = np.array(token_digits, int)[places].tolist()
        runs = [digits[a:b] for a, b in pairwise([0, *np.cumsum(counts).tolist()])]
    found = [
        tuple(filter(None, run)) if sum(run) == len(number.lstrip("-")) else ()
        for run, number in zip(runs, numbers, strict=True)
    ]
    return found if engine.has_ids else [(0,) * len(pattern) for pattern in found]


def _digits(raw: bytes) -> int:
    return len(raw) - len(raw.translate(None, _DIGITS))


def cut(number: str, pattern: Pattern) -> str:
    """The number with a bar between its tokens, such as `123|45|67`."""
    if not any(pattern):
        return number
    ends = list(accumulate(pattern, initial=len(number) - sum(pattern)))  # It skips any sign.
    return "|".join(number[start:end] for start, end in pairwise([0, *ends[1:]]))


@dataclass(frozen=True)
class Behaviour:
    policy: str
    tokens_by_length: list[float | None]
    """The mean for integers of 1, 2, 3 … digits. None where some cannot be represented."""


@lru_cache(maxsize=32)
def behaviour(engine: Engine, leading_space: bool) -> Behaviour:
    """It is found by encoding seeded random integers, so it works for any tokenizer."""
    generator, lengths = random.Random(0), range(1, LONGEST + 1)
    probes = [
        str(generator.randrange(10 ** (length - 1), 10**length))
        for length in lengths
        for _ in range(_PROBES_OF_A_LENGTH)
    ]
    found = patterns(engine, probes, leading_space=leading_space)
    rows = [
        found[at : at + _PROBES_OF_A_LENGTH] for at in range(0, len(found), _PROBES_OF_A_LENGTH)
    ]
    return Behaviour(_policy(found), [fmean(map(len, row)) if all(row) else None for row in rows])


def _policy(found: list[Pattern]) -> str:
    if 2 * sum(map(bool, found)) < len(found):
        return "cannot represent most numbers"
    if not (known := [pattern for pattern in found if any(pattern)]):
        return "boundaries not published"
    rules = {"single digits": (1, 1), "whole numbers": (LONGEST, 1)}
    for size, word in _SIZES.items():
        rules |= {
            f"groups of {word} from the left": (size, 1),
            f"groups of {word} from the right": (size, -1),
        }
    shares = {
        name: fmean(pattern == _in_groups(sum(pattern), size)[::way] for pattern in known)
        for name, (size, way) in rules.items()
    }
    best = max(shares, key=shares.__getitem__)
    return (
        best if shares[best] == 1 else f"mostly {best}" if shares[best] >= _MOSTLY else "irregular"
    )


def _in_groups(length: int, size: int) -> Pattern:
    whole, rest = divmod(length, size)
    return (size,) * whole + ((rest,) if rest else ())
