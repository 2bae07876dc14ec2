"""Finding tokens in a model's vocabulary, and candidates in a prompt."""

import numpy as np

from tokviz.analysis.glitch.categories import PADDING, SPECIAL
from tokviz.analysis.glitch.subject import CANDIDATES, Subject
from tokviz.analysis.glitch.survey import Ranking, Survey
from tokviz.tokenizers.spans import Integers, Mask

_MATCHES = 8


def matches(subject: Subject, query: str) -> list[int]:
    """An id, then the text itself, then with a space before it, then tokens that hold it."""
    wanted, texts = query.strip().lower(), subject.texts
    exact = [token for form in (query, f" {query}") for token in subject.ids_by_text.get(form, [])]
    digits = wanted.removeprefix("#")
    is_id = (
        digits.isascii() and digits.isdecimal() and len(digits) < 10 and int(digits) < len(texts)
    )
    by_id = [int(digits)] if is_id else []
    holders = [
        token for token, text in enumerate(texts) if wanted and text and wanted in text.lower()
    ]
    holders.sort(key=lambda token: len(texts[token] or ""))
    return list(dict.fromkeys([*by_id, *exact, *holders]))[:_MATCHES]


def suspects(found: Survey, ids: Integers, ranking: Ranking) -> Mask:
    """Tokens that look as untrained as the listed candidates do, single bytes included."""
    listed = found.ranked(ranking)[:CANDIDATES]
    if not len(listed):
        return np.zeros(len(ids), bool)
    values = found.measures[found.measure(ranking)]
    is_suspect = (values <= values[listed[-1]]) & ~np.isin(found.categories, (SPECIAL, PADDING))
    return np.append(is_suspect, False).take(ids, mode="clip")
