"""A user's own list of terms, as it is typed or saved from a spreadsheet."""

import regex

from tokviz.errors import InputError, brief

MOST_TERMS = 5_000
_MOST_CHARS = 100
# A comma between digits is part of a name, as in 1,25-dihydroxyvitamin.
_SEPARATOR = regex.compile(r"[\n\r\t;，；、]|(?<!\d),|,(?!\d)")
_MARKS = regex.compile(r"""^(?:[-*•]|\d+[.)])\s+|^["'“‘\[]+|["'”’\]]+$""")
_NUMBER = regex.compile(r"[\d.,% ]*")
_TERM_LIKE = regex.compile(r"(?:[\w'’/+&%,.()-]{1,40} ){0,3}[\w'’/+&%,.()-]{1,40}(?<!\.)")
_LIST_CHARS = 1_000_000
_LIST_SHARE = 0.9


def _items(text: str) -> list[str]:
    """All but bare numbers, since a list may have a count beside each term."""
    items = (_MARKS.sub("", " ".join(item.split())).strip() for item in _SEPARATOR.split(text))
    return [item for item in items if not _NUMBER.fullmatch(item)]


def read_terms(text: str) -> list[str]:
    terms = list(dict.fromkeys(_items(text)))
    if len(terms) > MOST_TERMS:
        raise InputError(f"The list has {len(terms):,} terms, and the limit is {MOST_TERMS:,}.")
    for term in terms:
        if len(term) > _MOST_CHARS:
            raise InputError(
                f"“{brief(term, 40)}” is over {_MOST_CHARS} characters. Put one term on each line."
            )
    return terms


def is_term_list(text: str) -> bool:
    """Whether nearly all of a text is short phrases, each of which comes once."""
    items = _items(text) if len(text) <= _LIST_CHARS else []
    return len({*filter(_TERM_LIKE.fullmatch, items)}) > _LIST_SHARE * len(items)
