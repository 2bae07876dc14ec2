"""A sum or a product in columns: its carries, and where its rows' tokens do not line up."""

from collections.abc import Sequence
from typing import Literal

from tokviz.features.numbers.places import Placed

Operation = Literal["sum", "product"]


def carries(first: int, second: int, operation: Operation) -> dict[int, int]:
    """What is carried into each place. A product's column sums its place's digit products.

    >>> carries(58, 67, "sum")
    {1: 1, 2: 1}
    """
    a, b = ([int(digit) for digit in reversed(str(number))] for number in (first, second))
    columns = [0] * (len(a) + len(b))
    if operation == "sum":
        for place, digit in (*enumerate(a), *enumerate(b)):
            columns[place] += digit
    else:
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                columns[i + j] += x * y
    carried, carry = {}, 0
    for place, column in enumerate(columns, start=1):
        if carry := (column + carry) // 10:
            carried[place] = carry
    return carried


def mismatches(rows: Sequence[Placed]) -> set[int]:
    """The places at which one row's token ends while another's runs on."""
    cuts = set().union(*(row.cuts for row in rows))
    return {c for c in cuts for row in rows if c < len(row.written.places) and c not in row.cuts}
