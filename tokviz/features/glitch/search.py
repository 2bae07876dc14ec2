"""Finding tokens in a model's vocabulary, and candidates in a prompt."""

import re
import string

import numpy as np

from tokviz.features.glitch.categories import PADDING, SPECIAL
from tokviz.features.glitch.subject import CANDIDATES, Subject
from tokviz.tokenizers.spans import Integers, Mask

_MATCHES = 8
_EVERYDAY = string.ascii_letters + string.digits + string.punctuation + " \n"


def matches(subject: Subject, query: str) -> list[int]:
    """The text itself, then with a space before it, then an id, then tokens that hold it."""
    wanted, texts = query.strip().lower(), subject.texts
    forms = [query, f" {query}"]
    if re.fullmatch("0x[0-9a-f]{2}", wanted):
        forms.append(bytes.fromhex(wanted[2:]).decode(errors="surrogateescape"))
    exact = [token for form in forms for token in subject.ids_by_text.get(form, [])]
    number = re.fullmatch(r"(?:#|id ?)?([0-9]{1,9})", wanted)
    by_id = [int(number[1])] if number and int(number[1]) < len(texts) else []
    holders = [n for n, text in enumerate(texts) if wanted and text and wanted in text.lower()]
    holders.sort(key=lambda token: len(texts[token] or ""))
    return list(dict.fromkeys([*exact, *by_id, *holders]))[:_MATCHES]


def suspects(subject: Subject, ids: Integers) -> Mask:
    """Tokens that look as untrained as the top candidates do, single bytes included.

    Only the indicator can say: in a tied model, the other measures are low for common words.
    """
    found = subject.survey
    listed = found.ranked()[:CANDIDATES]
    if not len(listed):
        return np.zeros(len(ids), bool)
    values = found.measures[found.indicator]
    is_suspect = (values <= values[listed[-1]]) & ~np.isin(found.categories, (SPECIAL, PADDING))
    # Full stops and line ends have short rows because they are so common.
    is_suspect[[t for char in _EVERYDAY for t in subject.ids_by_text.get(char, [])]] = False
    return np.append(is_suspect, False).take(ids, mode="clip")
