"""One body of text, with its tallies under each tokenizer that has measured it."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from tokviz.features.languages import shipped
from tokviz.features.languages.premiums import Premium, premiums, with_intervals
from tokviz.features.languages.tally import Tally
from tokviz.files.translations.parallel import ENOUGH_SENTENCES, Parallel
from tokviz.files.translations.registry import ENGLISH, WIDELY_SPOKEN, Language, known
from tokviz.tokenizers import catalogue

_KEPT_TOKENIZERS = 24
_KEPT_RESULTS = 64


class Study:
    """Without a text of the user's own, it is FLORES-200, and begins with the shipped figures."""

    def __init__(self, own: Parallel | None = None, title: str = "FLORES-200") -> None:
        self.own = own
        self.title = title
        self.languages = own.languages if own else known()
        self.rows: int = own.rows if own else shipped.provenance()["sentences"]
        self._shipped = [] if own else shipped.tokenizers()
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
        with self._lock:
            return entry.title if entry else self._measured.get(tokenizer, (tokenizer,))[0]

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
            return shipped.tallies(tokenizer)
        with self._lock:
            return self._measured[tokenizer][1]


@dataclass(frozen=True)
class Scene:
    """A study, and the languages that the user is looking at."""

    study: Study
    reference: Language
    codes: list[str]
    """The reference is among them."""
    unticked: Sequence[str] = ()
    """Those that the user has left out, of this text or of an earlier one."""

    @classmethod
    def of(cls, study: Study, reference: str | None, codes: Sequence[str] | None) -> "Scene":
        """Choices that this study lacks give way to its defaults."""
        languages = study.languages
        base = languages.get(reference or "") or languages.get(ENGLISH)
        base = base or next(iter(languages.values()))
        chosen = [code for code in codes or () if code in languages]
        if codes is None or (codes and not chosen):
            chosen = list(languages if study.own else WIDELY_SPOKEN)
        return cls(study, base, list(dict.fromkeys([base.code, *chosen])))

    def everyone(self, tokenizer: str, *, intervals: bool = False) -> dict[str, Premium]:
        return self.study.premiums(tokenizer, self.reference.code, intervals=intervals)

    def ranked(self, tokenizer: str, *, intervals: bool = True) -> list[Premium]:
        """Dearest first. Languages with no usable premium come last, and are not ranked."""
        found = self.everyone(tokenizer, intervals=intervals)
        chosen = [found[code] for code in self.codes]
        return sorted(chosen, key=lambda each: (-(each.usable or 0), each.language.name))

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
