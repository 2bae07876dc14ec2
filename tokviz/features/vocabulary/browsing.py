"""The Browse views."""

import asyncio
from contextlib import suppress
from functools import partial

import numpy as np

from tokviz._threads import in_waiting_thread
from tokviz.errors import TokenizerError, TokvizError
from tokviz.features.vocabulary import entries
from tokviz.features.vocabulary.entries import PAGE_ROWS, Book
from tokviz.features.vocabulary.errand import Errand, Result
from tokviz.features.vocabulary.positions import position_scheme
from tokviz.features.vocabulary.search import Query, search
from tokviz.features.vocabulary.vectors import vectors_panel
from tokviz.models.weights import source_of
from tokviz.runtime.embeddings import obtain_embeddings
from tokviz.runtime.tokenizer_store import check_open_to_visitor
from tokviz.runtime.typed_numbers import MOST_TOKENS, typed_count


async def _book(errand: Errand, name: str) -> Book:
    held = await errand.tokenizer(name)
    reading = errand.workshop.domains.index(held.engine)
    index = await errand.waiting.watch(
        reading, lambda: (f"Reading {held.title}’s vocabulary…", None)
    )
    return Book(held.recipe.key, held.title, held.engine, index)


async def listing(errand: Errand) -> Result:
    choices = errand.choices
    longest = typed_count(choices.longest, "The longest length", MOST_TOKENS)
    query = Query(
        choices.search,
        choices.mode,
        choices.script,
        choices.kind,
        typed_count(choices.shortest, "The shortest length", MOST_TOKENS),
        longest if choices.longest.strip() else None,
    )
    book = await _book(errand, choices.tokenizer)
    in_thread = in_waiting_thread if query.mode == "pattern" else asyncio.to_thread
    rows = await in_thread(search, book.index, query)
    draw = entries.search_panel
    if choices.view == "longest":
        rows, draw = (
            rows[np.argsort(-book.index.lengths[rows], kind="stable")],
            entries.longest_panel,
        )
    first = errand.offset if errand.offset < len(rows) else 0
    stop, previous = min(len(rows), first + PAGE_ROWS), max(0, first - PAGE_ROWS) if first else None
    return Result(
        draw(book, rows, first, query != Query(mode=query.mode)),
        partial(entries.entry_records, book, rows),
        {"paging": {"first": first, "stop": stop, "total": len(rows), "previous": previous}},
    )


async def make_up(errand: Errand) -> Result:
    book = await _book(errand, errand.choices.tokenizer)
    everything = partial(entries.entry_records, book, np.arange(len(book.index)))
    return Result(entries.make_up_panel(book), everything)


async def overlap(errand: Errand) -> Result:
    books = [await _book(errand, name) for name in (errand.choices.tokenizer, errand.choices.other)]
    return Result(await asyncio.to_thread(entries.overlap_panel, *books))


async def vectors(errand: Errand) -> Result:
    source, workshop = source_of(errand.choices.model), errand.workshop
    key, obtain = ("embeddings", source.key), partial(obtain_embeddings, workshop, source)
    try:
        check_open_to_visitor(source.key)  # A guest must not join the host's download.
        if errand.go or errand.waiting.has_run(key):
            title = f"Downloading the embeddings of {source.title}"
            embeddings = await errand.waiting.run(
                key, title, partial(obtain, go=True), replaces_its_kind=False
            )
        else:
            embeddings = await obtain(errand.waiting, go=False)
    except TokvizError as error:
        raise TokenizerError(f"Cannot read {source.title}. {error}") from error
    split, _ = await workshop.split(await errand.tokenizer(source.key), errand.choices)
    scheme = None
    with suppress(TokvizError):  # The rows are worth seeing without it.
        scheme = position_scheme(await in_waiting_thread(source.hub.config))
    return Result(
        await asyncio.to_thread(vectors_panel, source.title, split, embeddings.matrix, scheme)
    )
