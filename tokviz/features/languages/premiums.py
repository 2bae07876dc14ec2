"""A language's tokens against the reference language's, over the sentences that both have."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tokviz.features.languages.tally import Tally
from tokviz.files.translations.registry import Language
from tokviz.tokenizers.spans import Integers
from tokviz.tokenizers.summary import UNKNOWN_SHARE_FLAGGED

LOST_SHARE_FLAGGED = UNKNOWN_SHARE_FLAGGED
LOST_SHARE_UNABLE = 0.10
RESAMPLES = 1_000
_SEED = 0
_BLOCK_CELLS = 2_500_000


@dataclass(frozen=True)
class Premium:
    language: Language
    sentences: int
    left_out: int
    """Rows that lack this language or the reference."""
    tokens: int
    reference_tokens: int
    lost_share: float
    reference_lost_share: float
    tokens_per_word: float | None
    characters_per_token: float | None
    bytes_per_token: float | None
    fragment_share: float | None
    low: float | None = None
    high: float | None = None

    @property
    def value(self) -> float | None:
        return _ratio(self.tokens, self.reference_tokens)

    @property
    def is_unable(self) -> bool:
        """The tokenizer cannot represent this language."""
        return self.lost_share > LOST_SHARE_UNABLE

    @property
    def is_flagged(self) -> bool:
        return self.lost_share > LOST_SHARE_FLAGGED

    @property
    def usable(self) -> float | None:
        """The value, if it may enter a ranking, an average or a bill."""
        is_void = self.is_unable or self.reference_lost_share > LOST_SHARE_UNABLE
        return None if is_void or not self.tokens else self.value


def premiums(
    languages: Mapping[str, Language], tallies: Mapping[str, Tally], reference: str
) -> dict[str, Premium]:
    base = tallies[reference]
    return {code: _premium(languages[code], tallies[code], base) for code in tallies}


def _premium(language: Language, own: Tally, base: Tally) -> Premium:
    rows = None if own.is_complete and base.is_complete else own.present & base.present
    totals, base_totals = own.totals(rows), base.totals(rows)
    tokens, paired = totals.tokens, len(own.tokens) if rows is None else int(np.count_nonzero(rows))
    return Premium(
        language,
        sentences=paired,
        left_out=len(own.tokens) - paired,
        tokens=tokens,
        reference_tokens=base_totals.tokens,
        lost_share=_ratio(totals.lost, totals.visible) or 0.0,
        reference_lost_share=_ratio(base_totals.lost, base_totals.visible) or 0.0,
        tokens_per_word=_ratio(tokens, totals.words) if language.has_spaces else None,
        characters_per_token=_ratio(totals.characters, tokens),
        bytes_per_token=_ratio(totals.bytes, tokens),
        fragment_share=_ratio(totals.fragments, tokens),
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def with_intervals(
    plain: Mapping[str, Premium], tallies: Mapping[str, Tally], reference: str
) -> dict[str, Premium]:
    """95% percentile intervals. A resample draws whole pairs, so a long sentence is long in both.

    The draws depend on the number of pairs alone, so no language's interval depends on another.
    """
    base, found = tallies[reference], dict(plain)
    by_size: defaultdict[int, list[str]] = defaultdict(list)
    for code, premium in plain.items():
        if premium.sentences > 1 and premium.value:
            by_size[premium.sentences].append(code)
    for codes in by_size.values():
        rows = {code: tallies[code].present & base.present for code in codes}
        own = [tallies[code].tokens[rows[code]] for code in codes]
        sums = _resampled_sums(np.column_stack([*own, *(base.tokens[rows[c]] for c in codes)]))
        ratios = sums[:, : len(codes)] / np.maximum(sums[:, len(codes) :], 1)
        bounds = np.quantile(ratios, [0.025, 0.975], axis=0).T.tolist()
        for code, (low, high) in zip(codes, bounds, strict=True):
            found[code] = replace(plain[code], low=low, high=high)
    return found


def _resampled_sums(counts: Integers) -> NDArray[np.float64]:
    size, columns = len(counts), counts.astype(np.float64)
    blocks = _kept_draws(size) if size * RESAMPLES <= _BLOCK_CELLS else _draws(size)
    return np.vstack([block @ columns for block in blocks])


def _draws(size: int) -> Iterator[NDArray[np.float64]]:
    """How often each pair is drawn, a resample to a row, in blocks that bound the memory."""
    generator, step = np.random.default_rng(_SEED), max(1, _BLOCK_CELLS // size)
    for first in range(0, RESAMPLES, step):
        picks = generator.integers(size, size=(min(step, RESAMPLES - first), size))
        yield np.array([np.bincount(row, minlength=size) for row in picks], np.float64)


@lru_cache(maxsize=1)
def _kept_draws(size: int) -> list[NDArray[np.float64]]:
    return list(_draws(size))
