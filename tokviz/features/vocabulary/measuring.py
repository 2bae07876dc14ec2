"""The Size and Your domain views."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import TypeVar

from tokviz._limits import MAX_TRAINED_ENTRIES, MAX_TYPED_BYTES, MB, check_size
from tokviz._wording import joined, megabytes
from tokviz.errors import InputError
from tokviz.features.languages.preparing import SENTENCES, flores_sentences
from tokviz.features.vocabulary import extension, judging, mixing, sizes
from tokviz.features.vocabulary.domain import Domain, too_few_lines
from tokviz.features.vocabulary.errand import Errand, Result
from tokviz.features.vocabulary.extended import extension_panel
from tokviz.features.vocabulary.extension import Candidates, Term
from tokviz.features.vocabulary.judging import Score, Trained
from tokviz.features.vocabulary.mixed import mix_panel, mix_records
from tokviz.features.vocabulary.options import VocabularySource
from tokviz.features.vocabulary.parameters import Shape
from tokviz.features.vocabulary.term_lists import read_terms
from tokviz.features.vocabulary.trained import score_records, trained_panel
from tokviz.features.vocabulary.trainers import ALGORITHMS, check_entries
from tokviz.files.translations.parallel import Parallel
from tokviz.render.panel import Panel
from tokviz.runtime.offers import OfferError, flores_offer
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.runtime.typed_numbers import MOST_REQUESTS, MOST_TOKENS, typed_count
from tokviz.tokenizers.recipe import Recipe, engine_for
from tokviz.ui.messages.base import Typed

_T = TypeVar("_T")
STOCK = ("cl100k_base", "gpt2", "o200k_base", "mistral-v1", "bert-base-uncased")
_QUICK_BYTES = 1 * MB
_MOST_WIDTH = 1_000_000


def _positive(typed: str, name: str, most: int) -> int:
    if not (value := typed_count(typed, name, most)):
        raise InputError(f"{name} must be at least 1.")
    return value


def _entries(typed: str) -> int:
    check_entries(size := typed_count(typed, "The vocabulary size", MOST_TOKENS))
    return size


def _shape(choices: VocabularySource, entries: int, rest: int) -> Shape:
    return Shape(
        "Yours", entries, _positive(choices.width, "The width", _MOST_WIDTH), choices.tied, rest
    )


async def calculator(errand: Errand) -> Result:
    choices = errand.choices
    entries = _positive(choices.entries, "The vocabulary size", MOST_TOKENS)
    rest = typed_count(choices.rest, "The rest of the model", 100 * MOST_REQUESTS)
    return Result(sizes.calculator_panel(_shape(choices, entries, rest), choices.bits))


async def corpus(errand: Errand) -> Domain:
    """One that can be trained on."""
    domain = await errand.workshop.domains.get(errand.choices.corpus)
    if not domain.training:
        raise too_few_lines(len((domain.term_list or "").splitlines()))
    return domain


def _offer(domain: Domain, action: str) -> OfferError | None:
    if domain.training_bytes <= _QUICK_BYTES:
        return None
    text = "Once started, it goes on while you use other pages, until it ends or you cancel it."
    return OfferError(
        f"Ready to train on {megabytes(domain.training_bytes)} of {domain.title}",
        " ".join([text, *domain.notes]),
        action,
    )


async def _stock_scores(
    errand: Errand, domain: Domain
) -> tuple[LoadedTokenizer, list[Score], list[str]]:
    """The chosen tokenizer comes first. Also a caveat for those that could not be had."""
    chosen = await errand.tokenizer(errand.choices.tokenizer)
    if chosen.engine.vocab_size is None:
        raise InputError(f"{chosen.title} has no vocabulary to compare with. Choose another.")
    others = [await errand.if_available(name) for name in STOCK if name != chosen.recipe.key]

    async def scored(held: LoadedTokenizer) -> Score:
        split, _ = await errand.workshop.split(held, Typed(text=domain.held_out))
        return judging.score(held.title, split)

    scores = []
    for held in filter(None, (chosen, *others)):
        key = ("score", errand.choices.corpus, held.recipe.key)
        scoring = errand.workshop.results.once(key, partial(scored, held))
        scores.append(
            await errand.waiting.watch(scoring, lambda: ("Measuring stock tokenizers…", None))
        )
    if not scores[0].tokens:
        raise InputError(f"{chosen.title} makes no token of this text. Choose another.")
    lacking = sorted(errand.unavailable - {chosen.recipe.key})
    return (
        chosen,
        scores,
        [f"Left out, as they could not be downloaded: {joined(lacking)}."] * bool(lacking),
    )


def _with_caveats(panel: Panel, caveats: list[str]) -> Panel:
    return replace(panel, caveats=[*panel.caveats, *caveats])


async def trade_off(errand: Errand) -> Result:
    choices = errand.choices
    shape, domain = _shape(choices, 1, 0), await corpus(errand)
    curve = await errand.trained(
        ("curve", choices.corpus),
        f"Measuring the trade-off on {domain.title}",
        judging.size_curve,
        domain,
        MAX_TRAINED_ENTRIES,
        offer=_offer(domain, "Measure"),
    )
    _, stock, caveats = await _stock_scores(errand, domain)
    panel = sizes.trade_off_panel(domain, curve, stock, shape, MAX_TRAINED_ENTRIES)
    return Result(
        _with_caveats(panel, caveats),
        partial(sizes.trade_off_records, curve, stock, shape.parameters),
    )


async def own_tokenizer(errand: Errand) -> Trained:
    choices = errand.choices
    size, domain = _entries(choices.size), await corpus(errand)
    key = ("trained", choices.corpus, choices.algorithm, size)
    title = f"Training {size:,} {ALGORITHMS[choices.algorithm]} entries on {domain.title}"
    offer = _offer(domain, "Train")
    return await errand.trained(
        key, title, judging.train_and_judge, domain, choices.algorithm, size, offer=offer
    )


async def training(errand: Errand) -> Result:
    choices, trained = errand.choices, await own_tokenizer(errand)
    domain = await errand.workshop.domains.get(choices.corpus)
    chosen, stock, caveats = await _stock_scores(errand, domain)
    gains = await asyncio.to_thread(judging.gains, trained, chosen.engine)
    scores, algorithm = [trained.score, *stock], ALGORITHMS[choices.algorithm]
    panel = trained_panel(domain, algorithm, _entries(choices.size), scores, gains)
    name = f"{trained.score.entries:,} {algorithm} on {domain.title}"
    return Result(
        _with_caveats(panel, caveats),
        partial(score_records, domain, scores),
        {"product": name},
    )


async def _translations(errand: Errand) -> tuple[Parallel, str]:
    studies = errand.workshop.studies
    if errand.choices.translations:
        study = studies.get(errand.choices.translations)
        if study.own:
            return study.own, study.title
    is_agreed = errand.go or errand.waiting.has_run(SENTENCES)
    if not (is_agreed or await asyncio.to_thread(studies.has_corpus)):
        raise flores_offer("Unless you upload translations, tokviz needs its sentences")
    return await flores_sentences(errand.workshop, errand.waiting), "FLORES-200"


async def mix(errand: Errand) -> Result:
    choices = errand.choices
    text, title = await _translations(errand)
    codes = list(text.languages)
    first = choices.first if choices.first in codes else codes[0]
    second = (
        choices.second if choices.second in codes else next((c for c in codes if c != first), first)
    )
    options = sorted(
        ((code, each.name) for code, each in text.languages.items()), key=lambda o: o[1]
    )
    more = {"languages": {"options": options, "first": first, "second": second}}
    try:
        size, pairs = (
            _entries(choices.mix_size),
            await asyncio.to_thread(mixing.bitext, text, first, second),
        )
    except InputError as error:  # The page still needs the languages, to offer other ones.
        return Result(Panel("Nothing to show yet", str(error)), more=more)
    names = [text.languages[code].name for code in (first, second)]
    key = ("mix", choices.translations, first, second, size)
    mixes = await errand.trained(key, f"Training on {joined(names)}", mixing.mixes, pairs, size)
    panel = mix_panel(
        pairs, mixes, typed_count(choices.share, "The share", 100), names, title, size
    )
    return Result(panel, partial(mix_records, mixes), more)


def _on_engine(recipe: Recipe, work: Callable[..., _T], *arguments: object) -> _T:
    return work(engine_for(recipe), *arguments)


async def _on_base(errand: Errand, work: Callable[..., _T], *arguments: object) -> _T:
    """In a worker, since building a tokenizer holds the GIL."""
    held = await errand.tokenizer(errand.choices.base)
    extension.check_extensible(held.engine, held.title)
    return await errand.workshop.jobs.run(_on_engine, held.recipe, work, *arguments)


def _running_text(domain: Domain) -> str:
    return domain.held_out if domain.term_list is None else ""


async def _terms(errand: Errand, domain: Domain) -> tuple[Candidates, list[Term], bool]:
    """All that are listed, those that are ticked, and whether they are the user's own."""
    choices, text = errand.choices, _running_text(domain)
    check_size(len(choices.terms), MAX_TYPED_BYTES, "The list of terms")
    own = await asyncio.to_thread(read_terms, f"{choices.terms}\n{domain.term_list or ''}")
    if own:
        top, find = None, partial(_on_base, errand, extension.listed_terms, own, text)
    else:
        top = typed_count(choices.top, "The number of terms", extension.LISTED_TERMS)
        find = partial(_on_base, errand, extension.ranked_terms, domain.terms, text)
    base = await errand.tokenizer(choices.base)
    key = ("terms", choices.corpus, base.recipe.key, sha256("\n".join(own).encode()).digest())
    finding = errand.workshop.results.once(key, find)
    candidates = await errand.waiting.watch(finding, lambda: ("Trying the terms…", None))
    return candidates, candidates.chosen(top, choices.ticks), bool(own)


async def extending(errand: Errand) -> Result:
    held = await errand.tokenizer(errand.choices.base)
    title, usual = held.title, held.entry.width if held.entry else None
    width = typed_count(errand.choices.row_width, "The width", _MOST_WIDTH) or usual
    domain = await errand.workshop.domains.get(errand.choices.corpus)
    candidates, chosen, is_own = await _terms(errand, domain)
    found = await _on_base(errand, extension.extend, chosen, _running_text(domain))
    panel = extension_panel(domain, title, candidates, found, width, is_own=is_own)
    product = {"product": f"{title} + {len(chosen):,}"} if chosen else {}
    return Result(panel, more={"hasOwnTerms": is_own, **product})


async def extended_files(errand: Errand, *, zipped: bool) -> bytes:
    _, chosen, _ = await _terms(errand, await errand.workshop.domains.get(errand.choices.corpus))
    return await _on_base(errand, partial(extension.extended_files, zipped=zipped), chosen)
