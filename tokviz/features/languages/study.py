"""From a text's tallies to each language's premium, and to the languages that a user looks at."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from cachetools import LRUCache, TTLCache
from numpy.typing import NDArray

from tokviz._wording import listing, percent, plural, rounded, times
from tokviz.features.languages.tally import (
    Measurement,
    Tally,
    provenance,
    shipped_tallies,
    shipped_tokenizers,
)
from tokviz.runtime.uploads import UPLOAD_PREFIX
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.spans import Integers
from tokviz.tokenizers.summary import UNKNOWN_SHARE_FLAGGED
from tokviz.translations.parallel import ENOUGH_SENTENCES, Parallel
from tokviz.translations.registry import ENGLISH, WIDELY_SPOKEN, Language, known

LOST_SHARE_UNABLE = 0.10
RESAMPLES = 1_000
_SEED = 0
_BLOCK_CELLS = 2_500_000
_KEPT_TOKENIZERS = 24
_KEPT_RESULTS = 64
_UNFINISHED_SECONDS = 15 * 60
_SHARED_LINES = (
    "In FLORES-200, Bambara shares 117 lines with Kikuyu, so one of the two is wrong there."
)
_FLAWS = {
    "bam_Latn": _SHARED_LINES,
    "kik_Latn": _SHARED_LINES,
    "ars_Arab": "In FLORES-200, Najdi Arabic is two-thirds identical to Standard Arabic.",
}


@dataclass(frozen=True)
class Premium:
    """A language's tokens against the reference's, over the sentences that both have."""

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
        return self.lost_share > UNKNOWN_SHARE_FLAGGED

    @property
    def usable(self) -> float | None:
        """The value, if it may enter a ranking, an average or a bill."""
        is_void = self.is_unable or self.reference_lost_share > LOST_SHARE_UNABLE
        return None if is_void or not self.tokens else self.value

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        places = 2 if self.high - self.low > 0.01 or self.high == self.low else 3
        return f"{rounded(self.low, places)} to {times(self.high, places)}"

    @property
    def loss(self) -> str:
        return f"{percent(self.lost_share)} lost"

    @property
    def standing(self) -> str:
        """The premium in words with any warning, or why there is none."""
        if self.usable is not None:
            return times(self.usable) + (f" · {self.loss}" if self.is_flagged else "")
        if self.is_unable:
            return f"cannot represent it: {self.loss}"
        if not self.sentences:
            return "no sentence in common with the reference"
        return "the reference cannot be represented"


def spoken_times(ratio: float) -> str:
    """A headline gives a second decimal only where the first would say too little."""
    return times(ratio, 1 if ratio >= 1.5 else 2)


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


class Study:
    """A parallel text with its tallies under each tokenizer that has measured it.

    Without a text of the user's own, it is FLORES-200, and begins with the shipped figures.
    """

    def __init__(self, own: Parallel | None = None, title: str = "FLORES-200") -> None:
        self.own = own
        self.title = title
        self.languages = own.languages if own else known()
        self.rows: int = own.rows if own else provenance()["sentences"]
        self.unfinished: TTLCache[str, Measurement] = TTLCache(2, _UNFINISHED_SECONDS)
        self._shipped = [] if own else shipped_tokenizers()
        self._measured: LRUCache[str, tuple[str, Mapping[str, Tally]]] = LRUCache(_KEPT_TOKENIZERS)
        self._results: LRUCache[tuple[str, str, bool], dict[str, Premium]] = LRUCache(_KEPT_RESULTS)
        self._lock = threading.Lock()

    def has(self, tokenizer: str) -> bool:
        return tokenizer in self._shipped or tokenizer in self._measured

    def add(self, tokenizer: str, title: str, tallies: Mapping[str, Tally]) -> None:
        with self._lock:
            self._measured[tokenizer] = (title, tallies)

    def title_of(self, tokenizer: str) -> str:
        entry = catalogue.entries().get(tokenizer)
        unmeasured = "your upload" if tokenizer.startswith(UPLOAD_PREFIX) else tokenizer
        with self._lock:
            return entry.title if entry else self._measured.get(tokenizer, (unmeasured,))[0]

    def premiums(
        self, tokenizer: str, reference: str, *, intervals: bool = False
    ) -> dict[str, Premium]:
        key = (tokenizer, reference, intervals)
        with self._lock:
            found = self._results.get(key)
        if found is None:
            tallies = self._tallies(tokenizer)
            if intervals:
                found = with_intervals(self.premiums(tokenizer, reference), tallies, reference)
            else:
                found = premiums(self.languages, tallies, reference)
            with self._lock:
                self._results[key] = found
        return found

    def _tallies(self, tokenizer: str) -> Mapping[str, Tally]:
        if tokenizer in self._shipped:
            return shipped_tallies(tokenizer)
        with self._lock:
            return self._measured[tokenizer][1]


@dataclass(frozen=True)
class Selection:
    """A study, and the languages that the user is looking at."""

    study: Study
    reference: Language
    codes: list[str]
    """The reference comes first."""

    @classmethod
    def of(cls, study: Study, reference: str | None, codes: Sequence[str] | None) -> "Selection":
        """Choices that this study lacks give way to its defaults."""
        languages = study.languages
        base = languages.get(reference or "") or languages.get(ENGLISH)
        base = base or next(iter(languages.values()))
        chosen = [code for code in codes or () if code in languages]
        if codes is None or (codes and not chosen):
            chosen = list(languages if study.own else WIDELY_SPOKEN)
        return cls(study, base, list(dict.fromkeys([base.code, *chosen])))

    def premiums(self, tokenizer: str, *, intervals: bool = False) -> dict[str, Premium]:
        return self.study.premiums(tokenizer, self.reference.code, intervals=intervals)

    def ranked(self, tokenizer: str, *, intervals: bool = True) -> list[Premium]:
        """The dearest comes first. Languages with no usable premium come last, unranked."""
        found = self.premiums(tokenizer, intervals=intervals)
        chosen = [found[code] for code in self.codes]
        return sorted(chosen, key=lambda each: (-(each.usable or 0), each.language.name))

    def evidence(self, sentences: int | None = None) -> str:
        """What the figures were counted on, such as "2,009 sentences of FLORES-200"."""
        study = self.study
        count = plural(study.rows if sentences is None else sentences, "sentence")
        is_uneven = sentences is None and study.own and study.own.has_gaps
        return f"{'up to ' if is_uneven else ''}{count} of {study.title}"

    def text_caveats(self, tokenizer: str, codes: Sequence[str]) -> list[str]:
        """What a reader should know of the text behind these languages' figures."""
        if not self.study.own:
            return list(dict.fromkeys(_FLAWS[code] for code in codes if code in _FLAWS))
        found = self.premiums(tokenizer)
        short = [found[c] for c in codes if c != self.reference.code and found[c].left_out]
        caveats = []
        if counts := [f"{each.language.name} {each.left_out:,}" for each in short]:
            caveats.append(f"Rows left out for lack of a translation: {listing(counts, 12)}.")
        few = [each for each in short if each.sentences < ENOUGH_SENTENCES]
        if few and self.study.rows >= ENOUGH_SENTENCES:
            names = listing([f"{each.language.name} ({each.sentences})" for each in few], 8)
            caveats.append(f"Too few sentences to trust a premium or its interval: {names}.")
        return caveats

    def is_reference(self, premium: Premium) -> bool:
        return premium.language.code == self.reference.code

    def focus(self, tokenizer: str, wanted: str | None) -> Premium:
        """The user's choice, or else the language whose premium weighs on the most speakers."""
        rows = self.ranked(tokenizer)
        others = [each for each in rows if not self.is_reference(each)]
        chosen = next((each for each in others if each.language.code == wanted), None)

        most = max((each.sentences for each in rows), default=0)
        unable = [each for each in others if each.is_unable]
        # Where a tokenizer fails many of the languages, that is the finding.
        others = unable if 4 * len(unable) > len(others) else others

        def weight(each: Premium) -> tuple[bool, bool, bool, float, float]:
            extra = abs(each.usable - 1) if each.usable else 1
            speakers = 0 if self.study.own else each.language.speakers or 0
            is_sound = bool(each.language.tag) and each.sentences >= min(most / 2, ENOUGH_SENTENCES)
            return bool(each.usable), not each.is_flagged, is_sound, extra * speakers, extra

        return chosen or max(others or rows, key=weight)
