"""The Vocabulary page: from its options to the chosen view's panel, and to its downloads."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from hashlib import sha256
from typing import NamedTuple, TypeVar, cast

import numpy as np

from tokviz._limits import MAX_TYPED_BYTES, MB, check_size
from tokviz._threads import in_waiting_thread
from tokviz._wording import joined, megabytes
from tokviz.errors import InputError, TokenizerError, TokvizError
from tokviz.features.vocabulary import extension, make_up, sizes, trainers
from tokviz.features.vocabulary.domain import (
    CORPUS,
    Domain,
    clinical_sample,
    read_terms,
    too_few_lines,
)
from tokviz.features.vocabulary.extension import Candidates, Term
from tokviz.features.vocabulary.extension_panel import extension_panel
from tokviz.features.vocabulary.index import KINDS, SCRIPTS, Index, build_index
from tokviz.features.vocabulary.options import LINK_PARAMETERS, LINKED_OPTIONS, Options
from tokviz.features.vocabulary.questions import Parameters
from tokviz.features.vocabulary.search import PAGE_ROWS, entry_records, listing_panel, search
from tokviz.features.vocabulary.sizes import KNOWN_SHAPES, Shape
from tokviz.features.vocabulary.trainers import ALGORITHMS, Score, Trained
from tokviz.features.vocabulary.training_panels import mix_view, trained_view
from tokviz.features.vocabulary.vectors import position_scheme, vectors_panel
from tokviz.models.weights import picker_rows, source_of
from tokviz.render.panel import Panel
from tokviz.render.tables import Records
from tokviz.runtime.embeddings import embeddings_of
from tokviz.runtime.failures import OfferError, stopped_offer
from tokviz.runtime.flores import flores_sentences
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.runs import Key
from tokviz.runtime.session import Session
from tokviz.runtime.splitting import split_typed
from tokviz.runtime.tokenizer_store import LoadedTokenizer, check_open_to_visitor, with_engine
from tokviz.runtime.translations import TRANSLATIONS

_T = TypeVar("_T")
_STOCK = ("cl100k_base", "gpt2", "o200k_base", "mistral-v1", "bert-base-uncased")
# Training on more text than this waits for the user's word.
_QUICK_BYTES = 1 * MB
_TRAINING_SECONDS = 900


class Result(NamedTuple):
    panel: Panel
    records: Callable[[], Records] | None = None
    """A listing's rows are many, so they are made only for a download."""
    fields: Mapping[str, object] = {}
    """The reply's other fields."""


# Browse


async def _index(session: Session, name: str) -> Index:
    loaded = await session.tokenizer(name)
    with session.progress(f"Reading {loaded.title}’s vocabulary…"):
        return await session.in_thread(build_index, loaded.engine, loaded.recipe.key, loaded.title)


async def _listing(options: Options, session: Session) -> Result:
    query, index = options.query(), await _index(session, options.tokenizer)
    in_thread = in_waiting_thread if query.mode == "pattern" else session.in_thread
    rows = await in_thread(search, index, query)
    if longest_first := options.view == "longest":
        rows = rows[np.argsort(-index.lengths[rows], kind="stable")]
    first = options.offset if options.offset < len(rows) else 0
    stop, previous = min(len(rows), first + PAGE_ROWS), max(0, first - PAGE_ROWS) if first else None
    paging = {"first": first, "stop": stop, "total": len(rows), "previous": previous}
    return Result(
        listing_panel(index, rows, first, query, longest_first=longest_first),
        partial(entry_records, index, rows),
        {"paging": paging, "place": f"{options.view} {first} {len(rows)}"},
    )


async def _make_up(options: Options, session: Session) -> Result:
    index = await _index(session, options.tokenizer)
    everything = partial(entry_records, index, np.arange(len(index)))
    return Result(make_up.make_up_panel(index), everything)


async def _overlap(options: Options, session: Session) -> Result:
    both = [await _index(session, name) for name in (options.tokenizer, options.other)]
    return Result(await session.in_thread(make_up.overlap_panel, *both))


async def _vectors(options: Options, session: Session) -> Result:
    source = source_of(options.model)
    key, obtain = ("embeddings", source.key), partial(embeddings_of, source=source)
    try:
        check_open_to_visitor(source.key)  # A guest must not join the host's download.
        if session.orders.go or session.has_run(key):
            title = f"Downloading the embeddings of {source.title}"
            embeddings = await session.in_background(
                key, title, partial(obtain, go=True), replaces_its_kind=False
            )
        else:
            embeddings = await obtain(session, go=False)
    except TokvizError as error:
        raise TokenizerError(f"Cannot read {source.title}. {error}") from error
    split, _ = await split_typed(session, await session.tokenizer(source.key), options.text)
    scheme = None
    with suppress(TokvizError):  # The rows are worth seeing without it.
        scheme = position_scheme(await in_waiting_thread(source.hub.config))
    matrix = embeddings.matrix
    return Result(await session.in_thread(vectors_panel, source.title, split, matrix, scheme))


# Size, and training on a domain


async def _calculator(options: Options, session: Session) -> Result:
    return Result(sizes.calculator_panel(options.shape(), options.bits))


async def _corpus(options: Options, session: Session) -> Domain:
    if options.corpus:
        return session.upload(CORPUS, options.corpus).content
    return await session.in_thread(clinical_sample)


async def _trainable_corpus(options: Options, session: Session) -> Domain:
    domain = await _corpus(options, session)
    if not domain.training:
        raise too_few_lines(len((domain.term_list or "").splitlines()))
    return domain


def _offer_if_long(domain: Domain, action: str) -> OfferError | None:
    if domain.training_bytes <= _QUICK_BYTES:
        return None
    text = "Once started, it goes on while you use other pages, until it ends or you cancel it."
    title = f"Ready to train on {megabytes(domain.training_bytes)} of {domain.title}"
    return OfferError(title, " ".join([text, *domain.notes]), action)


async def _trained(
    session: Session, key: Key, title: str, work: Callable[[], _T], offer: OfferError | None = None
) -> _T:
    """With an `offer`, the work is long: only the user starts it, and only the user ends it."""
    if (kept := session.kept(key)) is not None:
        return cast(_T, kept)
    # Long runs are a kind apart, so that quick training on another corpus does not replace one.
    run_key = ("long", *key) if offer else key
    if offer and not (session.orders.go or session.has_run(run_key)):
        raise offer

    def train(own: Session) -> Awaitable[_T]:
        return own.once(
            key, lambda: own.run(work, seconds=_TRAINING_SECONDS, is_long=bool(offer), title=title)
        )

    return await session.in_background(run_key, title, train, replaces_its_kind=not offer)


async def _stock_scores(
    options: Options, session: Session, domain: Domain
) -> tuple[list[Score], list[str]]:
    """The chosen tokenizer's score comes first. A caveat names those that could not be loaded."""
    chosen, others, lacking = await session.tokenizer(options.against), [], []
    if chosen.engine.vocab_size is None:
        raise InputError(f"{chosen.title} has no known vocabulary to compare with. Choose another.")
    for name in (name for name in _STOCK if name != chosen.recipe.key):
        try:
            others.append(await session.tokenizer(name))
        except TokenizerError:
            lacking.append(name)

    async def scored(tokenizer: LoadedTokenizer) -> Score:
        split, _ = await split_typed(session, tokenizer, domain.held_out)
        return trainers.score(tokenizer.title, split)

    with session.progress("Measuring stock tokenizers…"):
        scores = [
            await session.once(("score", options.corpus, each.recipe.key), partial(scored, each))
            for each in (chosen, *others)
        ]
    if not scores[0].tokens:
        raise InputError(f"{chosen.title} makes no token of this text. Choose another.")
    caveat = f"Left out, as they could not be downloaded: {joined(sorted(lacking))}."
    return scores, [caveat] if lacking else []


async def _trade_off(options: Options, session: Session) -> Result:
    entry = Shape("Yours", 1, options.embedding_width(), options.tied, 0)
    domain = await _trainable_corpus(options, session)
    key, title = ("curve", options.corpus), f"Measuring the trade-off on {domain.title}"
    work = partial(trainers.size_curve, domain)
    curve = await _trained(session, key, title, work, _offer_if_long(domain, "Measure"))
    stock, caveats = await _stock_scores(options, session, domain)
    panel, records = sizes.trade_off(domain, curve, stock, entry)
    return Result(replace(panel, caveats=panel.caveats + caveats), lambda: records)


async def _own_tokenizer(options: Options, session: Session) -> Trained:
    size, domain = options.trained_size(), await _trainable_corpus(options, session)
    key = ("trained", options.corpus, options.algorithm, size)
    title = f"Training {size:,} {ALGORITHMS[options.algorithm]} entries on {domain.title}"
    work = partial(trainers.train_and_judge, domain, options.algorithm, size)
    return await _trained(session, key, title, work, _offer_if_long(domain, "Train"))


async def _train(options: Options, session: Session) -> Result:
    trained, domain = await _own_tokenizer(options, session), await _corpus(options, session)
    stock, caveats = await _stock_scores(options, session, domain)
    against = await session.tokenizer(options.against)
    gains = await session.in_thread(trainers.gains, trained, against.engine)
    scores, algorithm = [trained.score, *stock], ALGORITHMS[options.algorithm]
    panel, records = trained_view(domain, algorithm, options.trained_size(), scores, gains)
    fields = {"product": f"{trained.score.entries:,} {algorithm} on {domain.title}"}
    return Result(replace(panel, caveats=panel.caveats + caveats), lambda: records, fields)


async def _mix(options: Options, session: Session) -> Result:
    if options.translations:
        upload = session.upload(TRANSLATIONS, options.translations)
        text, source = upload.content, upload.title
    else:
        need = "Unless you upload translations, tokviz needs its sentences"
        text, source = await flores_sentences(session, need), "FLORES-200"
    names = {code: language.name for code, language in text.languages.items()}
    first = options.first if options.first in names else next(iter(names))
    other = next((code for code in names if code != first), first)
    second = options.second if options.second in names else other
    # After an error too, the page needs the languages in order to offer other ones.
    offered = sorted(names.items(), key=lambda item: item[1])
    session.include(languages={"offered": offered, "first": first, "second": second})
    size, both = options.trained_size(), [names[first], names[second]]
    pairs = await session.in_thread(trainers.bitext, text, first, second)
    key, title = ("mix", options.translations, first, second, size), f"Training on {joined(both)}"
    mixes = await _trained(session, key, title, partial(trainers.train_mixes, pairs, size))
    panel, records = mix_view(pairs, mixes, int(options.share), both, source, size)
    return Result(panel, lambda: records)


# Extend. It runs in a worker, since building the extended tokenizer holds the GIL.


async def _terms(
    options: Options, session: Session, base: LoadedTokenizer, domain: Domain
) -> tuple[Candidates, list[Term]]:
    """The terms that are listed, and those of them that are ticked."""
    extension.check_extensible(base.engine, base.title)
    check_size(len(options.terms), MAX_TYPED_BYTES, "The list of terms")
    own = await session.in_thread(read_terms, f"{options.terms}\n{domain.term_list or ''}")
    top = None if own else options.top_terms()
    find = extension.listed_terms if own else extension.ranked_terms
    job = partial(session.run, with_engine, base, find, own or domain.terms, domain.running_text)
    key = ("terms", options.corpus, base.recipe.key, sha256("\n".join(own).encode()).digest())
    with session.progress("Trying the terms…"):
        candidates = await session.once(key, job)
    ticks = dict.fromkeys(options.tick, True) | dict.fromkeys(options.untick, False)
    return candidates, candidates.chosen(top, ticks)


async def _extend(options: Options, session: Session) -> Result:
    base, domain = await session.tokenizer(options.base), await _corpus(options, session)
    width = options.new_row_width() or (base.entry.width if base.entry else None)
    candidates, chosen = await _terms(options, session, base, domain)
    found = await session.run(with_engine, base, extension.extend, chosen, domain.running_text)
    product = f"{base.title} + {len(chosen):,}" if chosen else ""
    panel = extension_panel(domain, base.title, candidates, found, width)
    return Result(panel, fields={"hasOwnTerms": candidates.is_own, "product": product})


async def _extended_files(options: Options, session: Session, *, zipped: bool) -> bytes:
    base, domain = await session.tokenizer(options.base), await _corpus(options, session)
    _, chosen = await _terms(options, session, base, domain)
    write = partial(extension.extended_files, zipped=zipped)
    return await session.run(with_engine, base, write, chosen)


# The answer and the downloads

_VIEWS: dict[str, Callable[[Options, Session], Awaitable[Result]]] = {
    "search": _listing,
    "makeup": _make_up,
    "longest": _listing,
    "overlap": _overlap,
    "vectors": _vectors,
    "calculator": _calculator,
    "tradeoff": _trade_off,
    "train": _train,
    "mix": _mix,
    "extend": _extend,
}


async def answer(options: Options, session: Session) -> Reply:
    if session.orders.paused:
        # Work that was stopped before it became a run may not have been agreed to yet.
        raise stopped_offer(agrees=bool(session.orders.cancel))
    result = await _VIEWS[options.view](options, session)
    return Reply(result.panel, **result.fields)


async def as_chart(options: Options, session: Session) -> Panel:
    return (await _VIEWS[options.view](options, session)).panel


async def as_csv(options: Options, session: Session) -> str:
    if not (records := (await _VIEWS[options.view](options, session)).records):
        raise InputError("This view has no such download.")
    return await session.in_thread(lambda: records().csv())


async def as_tokenizer_json(options: Options, session: Session) -> str | bytes:
    if options.view == "extend":
        return await _extended_files(options, session, zipped=False)
    return (await _own_tokenizer(options, session)).source


async def as_held_out_text(options: Options, session: Session) -> str:
    return (await _trainable_corpus(options, session)).held_out


page = Page(
    "vocabulary",
    label="Vocabulary",
    title="What is in a vocabulary, and what should be?",
    options=Options,
    answer=answer,
    exports={
        "chart": as_chart,
        "csv": as_csv,
        "json": as_tokenizer_json,
        "zip": partial(_extended_files, zipped=True),
        "txt": as_held_out_text,
    },
    uploads=(CORPUS, TRANSLATIONS),
    questions=[Parameters],
    data=lambda: {
        "models": picker_rows(),
        "shapes": [*map(asdict, KNOWN_SHAPES)],
        "kinds": KINDS,
        "scripts": SCRIPTS[1:],
        "algorithms": ALGORITHMS,
        "termsBytes": MAX_TYPED_BYTES,
        "linkParameters": LINK_PARAMETERS,
        "linkedOptions": LINKED_OPTIONS,
    },
)
