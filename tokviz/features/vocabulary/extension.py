"""From a tokenizer and a domain's words to the terms worth adding, and to what they really save."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from tokviz.errors import InputError
from tokviz.features.vocabulary.domain import TERM
from tokviz.features.vocabulary.new_tokens import extended, takes_added_tokens
from tokviz.features.vocabulary.trainers import Pieces, cut_words, pieces_of
from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.tiktoken_engine import TiktokenEngine
from tokviz.tokenizers.tokenizer_files import from_bytes

LISTED_TERMS = 500
_SHORTEST_TERM = 3
_ALGORITHMS = ("BPE", "WordPiece", "Unigram")


class Term(NamedTuple):
    text: str
    """It includes the space before it, if the tokenizer keeps spaces."""
    old_ids: list[int]
    pieces: Pieces
    uses: int = 0
    harm: int = 0
    """The tokens that it adds to other words."""
    is_worthwhile: bool = True
    """The user listed it, or it saves tokens in the training part."""

    @property
    def saving(self) -> int:
        return self.uses * (len(self.old_ids) - 1) - self.harm


class Breakage(NamedTuple):
    """Another word in which a new token is used."""

    term: str
    word: str
    uses: int
    before: Pieces
    after: Pieces

    @property
    def harm(self) -> int:
        return self.uses * (len(self.after) - len(self.before))


@dataclass(frozen=True)
class Candidates:
    terms: list[Term]
    """Their uses and harm are counted in the held-out text."""
    is_own: bool = False
    """The user has listed them."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """The user's own terms that cannot be added, by the reason."""
    phrases: list[str] = field(default_factory=list)
    """The user's own terms that are taken word by word."""

    def chosen(self, top: int | None, ticks: Mapping[str, bool]) -> list[Term]:
        """The `top` terms, or else all of them, except where the user's `ticks` say otherwise."""
        top = len(self.terms) if top is None else top
        return [
            term
            for rank, term in enumerate(self.terms)
            if ticks.get(term.text, rank < top and term.is_worthwhile)
        ]


@dataclass(frozen=True)
class Extension:
    """Every figure is of the held-out text."""

    chosen: list[Term]
    new_tokens: int
    before: int
    after: int
    breakages: list[Breakage]


def check_extensible(engine: Engine, title: str) -> None:
    has_tokenizer_json = engine.is_portable or isinstance(engine, TiktokenEngine)
    if not (has_tokenizer_json and engine.algorithm.endswith(_ALGORITHMS)):
        raise InputError(
            f"{title} cannot be extended. Choose a tokenizer from the list above, or upload a "
            "tokenizer.json whose model is BPE, WordPiece or Unigram."
        )


def ranked_terms(engine: Engine, counts: Mapping[str, int], held_out: str) -> Candidates:
    """The training part's `counts` choose the terms and their order."""
    words = _words(engine, counts)
    repeated = [
        word
        for word, uses in words.most_common()
        if uses > 1 and len(word.strip()) >= _SHORTEST_TERM and TERM.fullmatch(word)
    ]

    def ranked(terms: Iterable[Term]) -> list[Term]:
        return sorted(terms, key=lambda term: (-term.saving, term.text))[:LISTED_TERMS]

    cut = [term for term in _as_terms(engine, repeated) if not _objection(engine, term)]
    # A short term can cost more inside other words than it saves. Trying all at once shows which.
    trial = _Trial(engine, ranked(term._replace(uses=words[term.text]) for term in cut))
    best = [
        term._replace(is_worthwhile=term.saving > 0)
        for term in ranked(trial.measured(trial.whole_terms(), words))
    ]
    return Candidates(trial.measured(best, _counted(engine, held_out, best)))


def listed_terms(engine: Engine, typed: Sequence[str], held_out: str) -> Candidates:
    """The terms that the user has listed, in the user's order."""
    words = {term: _as_words(engine, term) for term in typed}
    terms = _as_terms(engine, list({word: None for each in words.values() for word in each}))
    trial = _Trial(engine, [term for term in terms if not _objection(engine, term)])
    whole = trial.whole_terms()
    kept = {term.text for term in whole}
    left_out: dict[str, list[str]] = {}
    for term in terms:
        if term.text not in kept:
            reason = _objection(engine, term) or "it cannot hold them in one token"
            left_out.setdefault(reason, []).append(term.text.strip())
    phrases = [term for term, parts in words.items() if len(parts) > 1]
    measured = trial.measured(whole, _counted(engine, held_out, whole))
    return Candidates(measured, is_own=True, left_out=left_out, phrases=phrases)


def extend(engine: Engine, chosen: Sequence[Term], held_out: str) -> Extension:
    trial = _Trial(engine, chosen)
    with splitting_errors(engine):
        before, after = (e.encode_many([held_out])[0].tolist() for e in (engine, trial.longer))
    if engine.decode(before) != trial.longer.decode(after):
        raise InputError(
            f"With these terms, {engine.name} would decode the text differently. "
            "Choose other terms, or another tokenizer."
        )
    breakages = trial.breakages(_counted(engine, held_out, chosen))
    breakages.sort(key=lambda each: -each.harm)
    return Extension(list(chosen), len(trial.file.tokens), len(before), len(after), breakages)


def extended_files(engine: Engine, chosen: Sequence[Term], *, zipped: bool) -> bytes:
    """The tokenizer.json, or a ZIP of it and of how to initialize each new row."""
    file = extended(engine, {term.text: term.old_ids for term in chosen})
    if not zipped:
        return file.source.encode()
    rows = [token._asdict() for token in file.tokens]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tokenizer.json", file.source)
        archive.writestr("new_tokens.json", json.dumps(rows, indent=1) + "\n")
    return buffer.getvalue()


def _words(engine: Engine, counts: Mapping[str, int]) -> Counter[str]:
    """The words' counts, with each word spelled as a new token would match it."""
    if engine.keeps_spaces:
        return Counter({word: uses for word, uses in counts.items() if word[0] == " "})
    words: Counter[str] = Counter()
    for word, uses in counts.items():
        words[engine.workings.normalize(word).strip()] += uses
    return words


def _counted(engine: Engine, text: str, terms: Sequence[Term]) -> Counter[str]:
    """The uses of each term in a text, and of each word that is not part of one."""
    if not engine.keeps_spaces:
        text = engine.workings.normalize(text)
    # Only a phrase, or a term with a sign in it, needs more than the pattern for a word.
    others = [term.text for term in terms if not TERM.fullmatch(term.text)]
    pattern = regex.compile(rf"\L<others>(?![\p{{L}}\p{{M}}\p{{N}}])|{TERM.pattern}", others=others)
    return _words(engine, Counter((pattern if others else TERM).findall(text)))


def _as_words(engine: Engine, typed: str) -> list[str]:
    """Only an added token can reach from one word into the next."""
    if not engine.keeps_spaces:
        words = [word.text for word in engine.workings.words(typed, parse_special=False)]
        return words or [typed]
    return [f" {word}" for word in ([typed] if takes_added_tokens(engine) else typed.split())]


def _ids(engine: Engine, words: Sequence[str]) -> list[list[int]]:
    return cut_words(engine, [f" {word.strip()}" for word in words])


def _as_terms(engine: Engine, words: Sequence[str]) -> list[Term]:
    cuts = zip(words, _ids(engine, words), strict=True)
    return [Term(word, ids, pieces_of(engine, ids)) for word, ids in cuts]


def _objection(engine: Engine, term: Term) -> str:
    if engine.unknown_id in term.old_ids or not term.old_ids:
        return "it cannot spell them"
    return "each is one token already" if len(term.old_ids) == 1 else ""


class _Trial:
    """A tokenizer with some terms added, beside the one that it was."""

    def __init__(self, engine: Engine, terms: Sequence[Term]) -> None:
        self._engine, self._terms = engine, terms
        self.file = extended(engine, {term.text: term.old_ids for term in terms})
        self.longer = from_bytes(engine.name, self.file.source.encode())

    def whole_terms(self) -> list[Term]:
        """The terms that become their one new token, and still decode as they did."""
        cuts = _ids(self.longer, [term.text for term in self._terms])
        return [
            term
            for term, ids in zip(self._terms, cuts, strict=True)
            if ids == [self.file.ids.get(term.text)]
            and self.longer.decode(ids) == self._engine.decode(term.old_ids)
        ]

    def measured(self, terms: Sequence[Term], words: Counter[str]) -> list[Term]:
        harms: Counter[str] = Counter()
        for each in self.breakages(words):
            harms[each.term] += max(0, each.harm)
        return [term._replace(uses=words[term.text], harm=harms[term.text]) for term in terms]

    def breakages(self, words: Counter[str]) -> list[Breakage]:
        by_id = {token: text for text, token in self.file.ids.items()}
        others = [word for word, _ in words.most_common() if word not in self.file.ids]
        cuts = zip(others, _ids(self.longer, others), strict=True)
        broken = {word: ids for word, ids in cuts if by_id.keys() & ids}
        old_cuts = _ids(self._engine, list(broken))
        return [
            Breakage(
                next(by_id[token] for token in ids if token in by_id),
                word,
                words[word],
                pieces_of(self._engine, old_ids),
                pieces_of(self.longer, ids),
            )
            for (word, ids), old_ids in zip(broken.items(), old_cuts, strict=True)
        ]
