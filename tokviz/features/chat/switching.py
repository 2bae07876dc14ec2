"""From one request to its count and cost on every model, each with its own tokenizer and format."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

from tokviz.errors import TokvizError
from tokviz.features.chat.options import EXAMPLES, Options
from tokviz.features.chat.pricing import list_prices, reserved_tokens
from tokviz.features.chat.selection import Selection, sized_request
from tokviz.models.chat.choosing import format_for
from tokviz.models.chat.count import Count, call_of, count_of
from tokviz.models.chat.prompt import Prompt, build_prompt
from tokviz.models.listing import Framing, Model
from tokviz.models.ranking import Quote, candidates, ranked
from tokviz.models.requests.request import Request
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.runtime.typed_numbers import PriceForm, typed_rates

# A shorter text says too little of how a reply in its language would be split.
_LEAST_SAMPLE_CHARS = 200
_MOST_SAMPLE_CHARS = 20_000


class Measure(NamedTuple):
    """One tokenizer's counts for the models that use it, or why there are none."""

    counts: dict[str, Count | str]
    sample_tokens: int


@dataclass(frozen=True)
class Row(Quote):
    count: Count
    reply: float
    """This is the length of the same reply in this model's tokens."""
    lacks: tuple[str, ...]
    """These parts are counted on some other model and not on this one."""
    is_edited: bool


@dataclass(frozen=True)
class Ranking:
    rows: list[Row]
    current: Row | None
    compared: Row | None
    """This is the model that the user is thinking of moving to, if they have picked one."""
    selection: Selection
    failed: dict[str, list[str]]
    """Each reason has the titles of the models that it keeps from being counted."""
    uncounted: tuple[str, ...]
    """These parts are counted on no model."""
    calls: int
    reserved: int
    replies: int
    hit_share: float
    is_sample_own: bool
    """If true, a reply's length follows the request's own text, and not English prose."""


def _own_sample(request: Request) -> str:
    """Tool results are left out, since a reply is seldom like one."""
    texts = (text for each in request.messages if each.role != "tool" for text in each.parts)
    sample = "\n".join(texts)[-_MOST_SAMPLE_CHARS:]
    return sample if len(sample) >= _LEAST_SAMPLE_CHARS else ""


def measure(tokenizer: LoadedTokenizer, models: list[Model], options: Options) -> Measure:
    request, engine = sized_request(options), tokenizer.engine

    @cache
    def prompt(framing: Framing) -> Prompt | str:
        model = replace(models[0], framing=framing) if framing.format else None
        try:
            chat = format_for(engine, tokenizer.recipe.key, model, request)
            if chat is None:
                return f"{tokenizer.title} has no chat template."
            # Every model is asked for a reply, unless the conversation already ends with one.
            is_finished = request.is_chat and request.messages[-1].role == "assistant"
            return build_prompt(chat, request, options.generation and not is_finished)
        except TokvizError as error:
            return str(error)

    def count(model: Model) -> Count | str:
        # Models share a prompt unless they differ in a part that this request has.
        framing = model.framing if request.images else replace(model.framing, images="")
        found = prompt(framing if request.tools else replace(framing, tool_preamble=(0, 0)))
        return found if isinstance(found, str) else count_of(found, model)

    sample = engine.encode_many([_own_sample(request) or EXAMPLES["prose"]])[1][0]
    return Measure({model.key: count(model) for model in models}, int(sample))


async def rank(
    options: Options, selections: Sequence[Selection], is_embedding: bool, session: Session
) -> Ranking:
    chosen = [each.priced for each in selections]
    models = await session.in_thread(partial(candidates, *chosen, for_embeddings=is_embedding))
    users: defaultdict[str, list[Model]] = defaultdict(list)
    for model in models:
        for name in model.tokenizers:
            users[name].append(model)

    async def measured(name: str) -> Measure:
        try:
            tokenizer = await session.tokenizer(name)
            async with one_job:
                size = len(options.text)
                return await session.run(measure, tokenizer, users[name], options, size=size)
        except TokvizError as error:
            return Measure({model.key: str(error) for model in users[name]}, 0)

    # Downloads overlap, but a crowd of jobs would be sent to workers, which hold no tokenizer.
    one_job = asyncio.Lock()
    measures = dict(zip(users, await asyncio.gather(*map(measured, users)), strict=True))
    return await session.in_thread(_ranking, models, measures, options, selections)


def _count(model: Model, measures: dict[str, Measure]) -> Count | str:
    """A model with proxies has the range over all of them, or no count."""
    found = [measures[name].counts[model.key] for name in model.tokenizers]
    counts = [each for each in found if isinstance(each, Count)]
    if len(counts) < len(found):
        return next(each for each in found if isinstance(each, str))
    least, most = min(each.least for each in counts), max(each.most for each in counts)
    return replace(counts[0], least=least, most=most)


def _ranking(
    models: list[Model],
    measures: dict[str, Measure],
    options: Options,
    selections: Sequence[Selection],
) -> Ranking:
    request, current = sized_request(options), selections[0].priced
    places = {each.priced.key: each.place for each in reversed(selections)}
    calls, hits = options.call_count(), options.hit_share()

    def prices(model: Model) -> PriceForm:
        kept = options.prices.get(model.key, PriceForm())
        return options.typed_prices(places[model.key], model.key) if model.key in places else kept

    listed = {model.key: list_prices(model, options, request) for model in models}
    tariffs = {m.key: listed[m.key].edited(typed_rates(prices(m), m.title)) for m in models}
    reserved = reserved_tokens(options, request, tariffs[current.key].limits.window)
    # If the current model cannot be counted, the reply's length is taken in the first that can.
    units = [measures[model.tokenizers[0]].sample_tokens for model in (current, *models)]
    unit = next(filter(None, units), 1)
    rows, failed = [], defaultdict(list)
    for model in models:
        count, tariff = _count(model, measures), tariffs[model.key]
        if isinstance(count, str):
            failed[count].append(model.title)
        elif tariff.is_known(for_output=bool(reserved)):
            samples = [measures[name].sample_tokens for name in model.tokenizers]
            replies = [reserved * end(samples) / unit for end in (min, max)]
            if model == current:
                replies = [reserved, reserved]
            # Every model is sent the same limit on the reply, and is held to that one.
            ends = (
                call_of(count, tokens, request, model, round(reply), hits)._replace(
                    reserved=reserved
                )
                for tokens, reply in zip((count.least, count.most), replies, strict=True)
            )
            cases = [[(Decimal(calls), call)] for call in ends]
            lacks = tuple(each for each in count.missing if each not in request.uncounted)
            is_edited = not tariff.has_prices_of(listed[model.key])
            rows.append(Row(model, tariff, cases, count, sum(replies) / 2, lacks, is_edited))
    # A count that lacks a part would look cheap beside those that have it.
    rows = sorted(ranked(rows), key=lambda row: (bool(row.overflow), is_partial(row)))
    return Ranking(
        rows,
        next((row for row in rows if row.model == current), None),
        next((row for row in rows if places.get(row.model.key)), None),
        selections[0],
        dict(failed),
        request.uncounted,
        calls,
        reserved,
        request.replies,
        hits,
        bool(_own_sample(request)),
    )


def is_partial(row: Row) -> bool:
    """An image of unknown size is no gap, since its range is in the cost."""
    return len(row.lacks) > row.count.unsized_images
