"""Adding a domain's terms to an existing tokenizer, and measuring what that really saves."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokenizers import AddedToken, Tokenizer

from tokviz.analysis.vocabulary.domain import TERM
from tokviz.analysis.vocabulary.judging import Pieces, cut_words, pieces_of
from tokviz.errors import InputError
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.tokenizer_files import from_bytes

LISTED_TERMS = 500
_SHORTEST_TERM = 3


class Term(NamedTuple):
    text: str
    """As it is added: with its space, where the tokenizer keeps spaces."""
    uses: int
    old_ids: list[int]
    pieces: Pieces
    harm: int = 0
    """The tokens that it adds to other words."""

    @property
    def saving(self) -> int:
        return self.uses * (len(self.old_ids) - 1) - self.harm


class Breakage(NamedTuple):
    term: str
    word: str
    uses: int
    before: Pieces
    after: Pieces

    @property
    def harm(self) -> int:
        return self.uses * (len(self.after) - len(self.before))


@dataclass(frozen=True)
class Extension:
    terms: list[Term]
    chosen: dict[str, int]
    """With the new ids."""
    before: int
    after: int
    expected_saving: int
    """In the held-out text, by the ranking's own sum."""
    breakages: list[Breakage]
    changes_decoding: bool


def _words(engine: Engine, counts: Mapping[str, int]) -> Counter[str]:
    """As an added token would match them."""
    if engine.keeps_spaces:
        return Counter({word: uses for word, uses in counts.items() if word[0] == " "})
    words: Counter[str] = Counter()
    for word, uses in counts.items():
        words[engine.workings.normalize(word).strip()] += uses
    return words


def _ids(engine: Engine, words: Sequence[str]) -> list[list[int]]:
    return cut_words(engine, [f" {word.strip()}" for word in words])


def ranked_terms(engine: Engine, counts: Mapping[str, int]) -> list[Term]:
    words = _words(engine, counts)
    worthy = [
        w
        for w, n in words.items()
        if n > 1 and len(w.strip()) >= _SHORTEST_TERM and TERM.fullmatch(w)
    ]
    terms = [
        Term(word, words[word], ids, [])
        for word, ids in zip(worthy, _ids(engine, worthy), strict=True)
        if len(ids) > 1 and engine.unknown_id not in ids
    ]

    def ranked(terms: Iterable[Term]) -> list[Term]:
        return sorted(terms, key=lambda term: (-term.saving, term.text))[:LISTED_TERMS]

    # A short term can cost more inside other words than it saves. Trying all at once shows which.
    best = ranked(terms)
    source, added = _extended(engine, [term.text for term in best])
    harms: Counter[str] = Counter()
    for each in _breakages(engine, from_bytes(engine.name, source.encode()), words, added):
        harms[each.term] += max(0, each.harm)
    return ranked(
        term._replace(pieces=pieces_of(engine, term.old_ids), harm=harms[term.text])
        for term in best
    )


def check_extensible(engine: Engine, title: str) -> None:
    if not engine.is_portable:
        raise InputError(
            f"{title} cannot be extended: its engine has no added tokens, and no tokenizer.json to "
            "save them in. Choose one from the Hugging Face Hub, or upload its tokenizer.json."
        )


def _extended(engine: Engine, texts: Sequence[str]) -> tuple[str, dict[str, int]]:
    tokenizer = Tokenizer.from_str(engine.to_json())
    old = tokenizer.get_vocab()
    # A space is matched before a normalizer can turn it into a marker.
    fresh = [text for text in texts if text not in old]
    tokenizer.add_tokens([AddedToken(text, normalized=not engine.keeps_spaces) for text in fresh])
    new = tokenizer.get_vocab()
    added = {text: new[text] for text in fresh}
    if not set(old.values()).isdisjoint(added.values()):
        raise InputError(f"{engine.name} has gaps in its ids, so a new token would take an old id.")
    return tokenizer.to_str(), added


def _chosen(terms: Sequence[Term], top: int, ticks: Mapping[str, bool]) -> list[Term]:
    return [
        term
        for rank, term in enumerate(terms)
        if ticks.get(term.text, rank < top and term.saving > 0)
    ]


def extend(
    engine: Engine, counts: Mapping[str, int], held_out: str, top: int, ticks: Mapping[str, bool]
) -> Extension:
    """The `top` terms are added, but where the user's own `ticks` say otherwise."""
    terms = ranked_terms(engine, counts)
    source, added = _extended(engine, [term.text for term in _chosen(terms, top, ticks)])
    longer = from_bytes(engine.name, source.encode())
    before, after = (split_text(each, held_out, Options()) for each in (engine, longer))
    held_out_words = _words(engine, Counter(TERM.findall(held_out)))
    expected = sum(held_out_words[t.text] * (len(t.old_ids) - 1) for t in terms if t.text in added)
    decodings = {each.decode(each.spans.ids.tolist()) for each in (before, after)}
    breakages = _breakages(engine, longer, _words(engine, counts) + held_out_words, added)
    breakages.sort(key=lambda each: -each.harm)
    return Extension(terms, added, len(before), len(after), expected, breakages, len(decodings) > 1)


def _breakages(
    engine: Engine, longer: Engine, words: Counter[str], added: Mapping[str, int]
) -> list[Breakage]:
    by_id = {token: text for text, token in added.items()}
    others = [word for word, _ in words.most_common() if word not in added]
    broken = {
        w: ids for w, ids in zip(others, _ids(longer, others), strict=True) if by_id.keys() & ids
    }
    return [
        Breakage(
            next(by_id[token] for token in ids if token in by_id),
            word,
            words[word],
            pieces_of(engine, old_ids),
            pieces_of(longer, ids),
        )
        for (word, ids), old_ids in zip(broken.items(), _ids(engine, list(broken)), strict=True)
    ]


def extended_files(
    engine: Engine, counts: Mapping[str, int], top: int, ticks: Mapping[str, bool], *, zipped: bool
) -> bytes:
    """The tokenizer.json, or a ZIP of it and of how to initialize each new row."""
    chosen = _chosen(ranked_terms(engine, counts), top, ticks)
    source, added = _extended(engine, [term.text for term in chosen])
    if not zipped:
        return source.encode()
    rows = [
        {"token": term.text, "id": added[term.text], "mean_of_ids": term.old_ids}
        for term in chosen
        if term.text in added
    ]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tokenizer.json", source)
        archive.writestr("new_tokens.json", json.dumps(rows, indent=1) + "\n")
    return buffer.getvalue()
