"""Finding special-token text such as `<|endoftext|>`."""

import re
from collections.abc import Iterable
from itertools import groupby


def marker_pattern(markers: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest marker at each place, and nothing if there are no markers."""
    ordered = sorted(marker for marker in set(markers) if marker)
    return re.compile(_branches(ordered, depth=12) if ordered else "(?!)")


def _branches(words: list[str], depth: int) -> str:
    # A tree of shared prefixes: a flat list of 2,048 markers would be tried whole at every "<".
    if len(words) == 1 or not depth:
        options = [re.escape(word) for word in sorted(words, key=len, reverse=True)]
    else:
        options = [
            re.escape(head) + _branches([word[1:] for word in group], depth - 1) if head else ""
            for head, group in groupby(reversed(words), key=lambda word: word[:1])
        ]
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"
