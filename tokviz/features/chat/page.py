"""The Chat page: from a request to a column for each of one or two models, and to its downloads."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from tokviz.errors import TokenizerError, TokvizError
from tokviz.features.chat.columns import drawn_column, prompt_file
from tokviz.features.chat.options import EXAMPLES, OWN_TEMPLATE, PASTED_TEMPLATE, Options
from tokviz.features.chat.pricing import default_reserve
from tokviz.features.chat.questions import Chat
from tokviz.models.chat.request import read_request
from tokviz.models.chat.template import TemplateLimitError
from tokviz.runtime.jobs import THREAD_CHARS
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer, title_before_loading
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.model_names import closed_maker

# Typing does not repeat the work that raised one of these, but "Try again" does.
_LASTING_ERRORS = (TokenizerError, TemplateLimitError)


class _TemplateRuns:
    """One open page's runs of Jinja templates, any of which may never end."""

    def __init__(self) -> None:
        self.latest: asyncio.Task[dict[str, Any]] | None = None
        self.failures: dict[tuple[str, str, str], Exception] = {}


def _about_request(text: str) -> dict[str, Any]:
    request = read_request(text)
    named = catalogue.find(request.model_name)
    closed = None if named else closed_maker(request.model_name.rpartition("/")[2])
    return {
        "reserve": default_reserve(request),
        "named": named and {"model": request.model, "key": named.name},
        "closed": closed and f"No exact count exists for {closed.title}. {closed.reason}",
    }


async def answer(options: Options, session: Session) -> Reply:
    about = await session.run(_about_request, options.text, size=len(options.text))
    runs = session.memory(_TemplateRuns)
    keys = [(name, options.template, options.jinja) for name in options.tokenizer]
    kept = [] if session.orders.retry else keys
    runs.failures = {key: error for key, error in runs.failures.items() if key in kept}
    columns = []
    for place, name in enumerate(options.tokenizer):
        column: dict[str, Any] = {"name": name, "title": title_before_loading(name)}
        try:
            tokenizer = await session.tokenizer(name)
            column["title"] = tokenizer.title
            column |= await _column(options, session, tokenizer, place)
        except TokvizError as error:
            column |= {"error": str(error), "canRetry": isinstance(error, _LASTING_ERRORS)}
        columns.append(column)
    return Reply(columns=columns, **about)


async def _column(
    options: Options, session: Session, tokenizer: LoadedTokenizer, place: int
) -> dict[str, Any]:
    runs = session.memory(_TemplateRuns)
    key = (options.tokenizer[place], options.template, options.jinja)
    arguments = (tokenizer, await _lender(options, session), options, place)
    may_run_template = options.template or not tokenizer.entry or tokenizer.entry.chat_file

    async def draw(run: Callable[..., Awaitable[dict[str, Any]]]) -> dict[str, Any]:
        if key in runs.failures:
            raise runs.failures[key]
        try:
            return await run(drawn_column, *arguments)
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


async def _download(options: Options, session: Session, *, as_json: bool) -> str:
    first, lender = await session.tokenizer(options.tokenizer[0]), await _lender(options, session)
    return await session.run(prompt_file, first, lender, options, as_json, size=len(options.text))


page = Page(
    "chat",
    label="Chat",
    title="What does the whole request cost?",
    options=Options,
    answer=answer,
    exports={"json": partial(_download, as_json=True), "txt": partial(_download, as_json=False)},
    questions=[Chat],
    data=lambda: {
        "examples": EXAMPLES["request"],
        "sampleTemplate": EXAMPLES["template"],
        "lenders": {entry.name: entry.title for entry in catalogue.template_lenders()},
    },
    stock_texts=lambda: [example["text"] for example in EXAMPLES["request"]],
    has_charts=False,
)
