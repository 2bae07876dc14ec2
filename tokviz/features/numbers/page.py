"""The Numbers page: from tokenizers and typed numbers to a view, drawn as each tokenizer loads."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tokviz.errors import InputError, TokenizerError
from tokviz.features.numbers import maps
from tokviz.features.numbers.arithmetic import sum_panel
from tokviz.features.numbers.options import Options
from tokviz.features.numbers.places import Column
from tokviz.features.numbers.questions import WholeNumbers
from tokviz.features.numbers.tables import formats_panel, typed_panel
from tokviz.render.panel import Panel
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer, title_before_loading
from tokviz.tokenizers.engine import caveats_of

# A tokenizer that loads within this time causes no early drawing without it.
_PATIENCE_SECONDS = 0.15
# ctok holds the GIL for about half a second over this many, so a larger map goes to a worker.
_CTOK_THREAD_INTEGERS = 10_000
_T = TypeVar("_T")
_Work = Callable[[Sequence[Column], Options], _T]


class _Lineup:
    """One request's tokenizers, which load side by side. One that fails is left out."""

    def __init__(self, options: Options, session: Session) -> None:
        self._options, self._session = options, session.quiet()
        self._errors: dict[str, str] = {}
        missing = [name for name in options.tokenizer if not session.loaded(name)]
        self.loading = {asyncio.create_task(self._load(name)) for name in missing}

    async def _load(self, name: str) -> None:
        try:
            await self._session.tokenizer(name)
        except TokenizerError as error:
            self._errors[name] = str(error)

    def columns(self) -> list[Column]:
        """Those that have loaded. The page is told how all of them stand."""
        columns, rows = [], []
        for name in self._options.tokenizer:
            if loaded := self._session.loaded(name):
                columns.append(Column(name, loaded.title, loaded.engine, self._options.space))
                rows.append({"name": name, "title": loaded.title, "isLoaded": True})
            else:
                title = title_before_loading(name)
                rows.append({"name": name, "title": title, "error": self._errors.get(name)})
        self._session.include(rows=rows)
        return columns

    async def final_columns(self) -> list[Column]:
        await asyncio.gather(*self.loading)
        if not (columns := self.columns()):
            raise InputError("No tokenizer here could be loaded. Add another.")
        return columns


def _mapped(columns: Sequence[Column], options: Options) -> Column:
    return next((column for column in columns if column.key == options.map), columns[0])


def _draw(columns: Sequence[Column], options: Options) -> Panel:
    panel = _view(columns, options)
    shown = [_mapped(columns, options)] if options.view == "map" else columns
    return replace(panel, caveats=panel.caveats + caveats_of(column.engine for column in shown))


def _view(columns: Sequence[Column], options: Options) -> Panel:
    match options.view:
        case "split":
            return typed_panel(columns, options.numbers())
        case "map":
            return maps.map_panel(_mapped(columns, options), options.integers(), options.colour)
        case "years":
            return maps.years_panel(columns, options.colour)
        case "length":
            return maps.curve_panel(columns)
        case "arithmetic":
            return sum_panel(columns, *options.operands(), options.op, commas=options.commas)
        case "formats":
            return formats_panel(columns)


async def _worked_out(
    work: _Work[_T], columns: Sequence[Column], options: Options, session: Session
) -> _T:
    mapped = _mapped(columns, options)
    is_slow = options.view == "map" and not mapped.engine.has_ids
    if not (is_slow and len(options.integers()) > _CTOK_THREAD_INTEGERS):
        return await session.in_thread(work, columns, options)
    return await session.run(_with_one, work, await session.tokenizer(mapped.key), options)


def _with_one(work: _Work[_T], tokenizer: LoadedTokenizer, options: Options) -> _T:
    column = Column(tokenizer.recipe.key, tokenizer.title, tokenizer.engine, options.space)
    return work([column], options)


async def _panel(columns: Sequence[Column], options: Options, session: Session) -> Panel:
    work = partial(_worked_out, _draw, columns, options, session)
    if options.view in ("split", "arithmetic"):  # These are quick, and new at every key.
        return await work()
    without_text = options.model_copy(update={"text": ""})
    return await session.once((without_text, *(column.key for column in columns)), work)


async def answer(options: Options, session: Session) -> Reply:
    lineup = _Lineup(options, session)
    loading = lineup.loading
    if loading:
        _, loading = await asyncio.wait(loading, timeout=_PATIENCE_SECONDS)
    while loading:
        columns = lineup.columns()
        try:
            early = Reply(await _panel(columns, options, session) if columns else None)
        except InputError as error:
            early = Reply(problem=str(error))
        await session.show_early(early)
        _, loading = await asyncio.wait(loading, return_when=asyncio.FIRST_COMPLETED)
    return Reply(await _panel(await lineup.final_columns(), options, session))


async def as_chart(options: Options, session: Session) -> Panel:
    return await _panel(await _Lineup(options, session).final_columns(), options, session)


async def as_csv(options: Options, session: Session) -> str:
    columns = await _Lineup(options, session).final_columns()
    return await _worked_out(_csv, columns, options, session)


def _csv(columns: Sequence[Column], options: Options) -> str:
    if options.view == "years":
        return maps.splits_csv(columns, maps.YEARS)
    return maps.splits_csv([_mapped(columns, options)], options.integers())


page = Page(
    "numbers",
    label="Numbers",
    title="How does a model see a number?",
    options=Options,
    answer=answer,
    exports={"chart": as_chart, "csv": as_csv},
    questions=[WholeNumbers],
    # A script called numbers.py would hide the standard library's module.
    script="digits",
)
