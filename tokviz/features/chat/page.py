"""The Chat page: from a request to a column for each of one or two models, or to their ranking."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

from tokviz.errors import InputError, TokenizerError, TokvizError
from tokviz.features.chat.columns import drawn_column, prompt_file, proxy_length
from tokviz.features.chat.options import (
    AS_REQUESTED,
    EXAMPLES,
    OWN_TEMPLATE,
    PASTED_TEMPLATE,
    Options,
)
from tokviz.features.chat.pricing import default_reserve
from tokviz.features.chat.questions import Chat
from tokviz.features.chat.selection import MONEY_VIEWS, Selection, selection
from tokviz.features.chat.switching import rank
from tokviz.features.chat.switching_view import switching_panel, switching_records
from tokviz.models.chat.template import TemplateLimitError
from tokviz.models.listing import find_model
from tokviz.models.picker_rows import model_rows
from tokviz.models.prices import price_source
from tokviz.models.requests.reading import read_request
from tokviz.runtime.jobs import THREAD_CHARS
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer, title_before_loading
from tokviz.runtime.typed_numbers import typed_size
from tokviz.tokenizers import catalogue

# Typing does not repeat the work that raised one of these, but "Try again" does.
_LASTING_ERRORS = (TokenizerError, TemplateLimitError)


class _TemplateRuns:
    """One open page's runs of Jinja templates, any of which may never end."""

    def __init__(self) -> None:
        self.latest: asyncio.Task[dict[str, Any]] | None = None
        self.failures: dict[tuple[str, str, str], Exception] = {}


class _Reading(NamedTuple):
    selections: list[Selection | InputError]
    is_embedding: bool
    about: dict[str, Any]
    """The fields of `Reply` in assets/chat/page.js, but for its columns."""

    def first(self) -> Selection:
        if isinstance(first := self.selections[0], InputError):
            raise first
        return first

    def ranked_around(self) -> list[Selection]:
        return [self.first(), *(e for e in self.selections[1:] if isinstance(e, Selection))]


def _read(options: Options) -> _Reading:
    request = read_request(options.text)
    selections: list[Selection | InputError] = []
    for place in range(len(options.tokenizer)):
        try:
            selections.append(selection(options, place, request))
        except InputError as error:
            selections.append(error)
    named = find_model(request.model or "", with_repos=True)
    shown = [each.choice.model for each in selections if isinstance(each, Selection)]
    unsized = [[image.number, image.address] for image in request.images if image.size is None]
    about = {
        "reserve": default_reserve(request),
        "named": named.title if named and named not in shown else None,
        "isBatch": request.is_batch,
        "unsized": unsized,
        "sizeProblem": _size_problem(options.image[: len(unsized)]),
        "priceSource": price_source() if options.view in MONEY_VIEWS else "",
    }
    return _Reading(selections, request.is_embedding, about)


def _size_problem(sizes: list[str]) -> str:
    try:
        for typed in sizes:
            typed_size(typed)
    except InputError as error:
        return str(error)
    return ""


async def answer(options: Options, session: Session) -> Reply:
    reading = await session.run(_read, options, size=len(options.text))
    runs = session.memory(_TemplateRuns)
    chosen = [each.choice.tokenizer for each in reading.selections if isinstance(each, Selection)]
    kept = [] if session.orders.retry else [(n, options.template, options.jinja) for n in chosen]
    runs.failures = {key: error for key, error in runs.failures.items() if key in kept}
    columns = []
    for name, each in zip(options.tokenizer, reading.selections, strict=True):
        column: dict[str, Any] = {"name": name, "title": "The request’s model"}
        try:
            if isinstance(each, InputError):
                raise each
            column |= _names(each, options.view, title_before_loading(each.choice.tokenizer))
            if options.view != "switch":
                tokenizer = await session.tokenizer(each.choice.tokenizer)
                column |= _names(each, options.view, tokenizer.title)
                column |= await _column(options, session, tokenizer, each)
            elif not each.place:
                ranking = await rank(
                    options, reading.ranked_around(), reading.is_embedding, session
                )
                column["panel"] = vars(await session.in_thread(switching_panel, ranking))
                column["canRetry"] = bool(ranking.failed)
        except TokvizError as error:
            column |= {"error": str(error), "canRetry": isinstance(error, _LASTING_ERRORS)}
        columns.append(column)
    return Reply(columns=columns, **reading.about)


def _names(each: Selection, view: str, tokenizer_title: str) -> dict[str, Any]:
    counted, chosen = each.counted_as(view), each.choice.model
    return {
        "title": counted.title if counted else tokenizer_title,
        "chosen": {
            "key": chosen.key if chosen else each.choice.tokenizer,
            "title": chosen.title if chosen else tokenizer_title,
            "isGuess": bool(each.choice.note),
        },
        "priced": each.priced.key,
    }


async def _on_proxies(options: Options, session: Session, each: Selection) -> list[int]:
    lender, size = await _lender(options, session), len(options.text)
    proxies = [await session.tokenizer(name) for name in each.choice.tokenizers[1:]]
    return [
        await session.run(proxy_length, proxy, lender, options, each.choice.model, size=size)
        for proxy in proxies
    ]


async def _column(
    options: Options, session: Session, tokenizer: LoadedTokenizer, each: Selection
) -> dict[str, Any]:
    runs = session.memory(_TemplateRuns)
    key = (each.choice.tokenizer, options.template, options.jinja)
    lender = await _lender(options, session)
    may_run_template = options.template or not tokenizer.entry or tokenizer.entry.chat_file

    async def draw(run: Callable[..., Awaitable[dict[str, Any]]]) -> dict[str, Any]:
        if key in runs.failures:
            raise runs.failures[key]
        try:
            on_proxies = await _on_proxies(options, session, each)
            return await run(drawn_column, tokenizer, lender, options, each, on_proxies)
        except _LASTING_ERRORS as error:
            runs.failures[key] = error
            raise

    if not may_run_template or len(options.text) > THREAD_CHARS:
        return await draw(partial(session.run, size=len(options.text)))
    # The templates' sandbox is the server's, and a page takes only one of its places at a time.
    # A run outlasts the key that overtakes it, so that its failure is still noted.
    if runs.latest:
        await asyncio.wait([runs.latest])
    runs.latest = asyncio.create_task(draw(session.in_thread))
    # Nobody may be left to read its error, which would then be logged.
    runs.latest.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.wait([runs.latest])
    return runs.latest.result()


async def _lender(options: Options, session: Session) -> LoadedTokenizer | None:
    """The other tokenizer whose template was chosen, if one was."""
    is_lent = options.template not in (OWN_TEMPLATE, PASTED_TEMPLATE)
    return await session.tokenizer(options.template) if is_lent else None


async def _prompt_file(options: Options, session: Session, *, as_json: bool) -> str:
    size = len(options.text)
    first = (await session.run(_read, options, size=size)).first()
    tokenizer, lender = (
        await session.tokenizer(first.choice.tokenizer),
        await _lender(options, session),
    )
    model, on_proxies = first.choice.model, await _on_proxies(options, session, first)
    return await session.run(
        prompt_file, tokenizer, lender, options, model, on_proxies, as_json, size=size
    )


async def _ranking_file(options: Options, session: Session) -> str:
    reading = await session.run(_read, options, size=len(options.text))
    ranking = await rank(options, reading.ranked_around(), reading.is_embedding, session)
    return (await session.in_thread(switching_records, ranking)).csv()


page = Page(
    "chat",
    label="Chat",
    title="What does the whole request cost?",
    options=Options,
    answer=answer,
    exports={
        "json": partial(_prompt_file, as_json=True),
        "txt": partial(_prompt_file, as_json=False),
        "csv": _ranking_file,
    },
    questions=[Chat],
    data=lambda: {
        "examples": EXAMPLES["request"],
        "sampleTemplate": EXAMPLES["template"],
        "lenders": {entry.name: entry.title for entry in catalogue.template_lenders()},
        "models": model_rows(),
        "asRequested": AS_REQUESTED,
    },
    stock_texts=lambda: [example["text"] for example in EXAMPLES["request"]],
    has_charts=False,
)
