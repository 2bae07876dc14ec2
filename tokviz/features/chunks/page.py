"""Answers for the Chunks page."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.features.chunks.cutting import Chunk, Plan, chunk_text, special_count
from tokviz.features.chunks.options import ChunksExport, ChunksRequest, ChunksSource
from tokviz.features.chunks.rule_of_thumb import Trial, piece_counts, sample_trials
from tokviz.features.chunks.view import (
    chunk_lines,
    chunked_text_html,
    drawn_from,
    rule_html,
    sizes_panel,
)
from tokviz.render.panel import Panel
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.runtime.typed_numbers import MOST_TOKENS, typed_count, typed_tokens
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.recipe import Recipe, engine_for
from tokviz.ui.desks.base import Answer, Desk, Report
from tokviz.ui.workshop import Workshop

# With the overlaps.
_THREAD_CHARS = 100_000
_LINES_A_WRITE = 200


class _Result(NamedTuple):
    chunks: list[Chunk]
    panel: Panel
    rule: str


class ChunksDesk(Desk):
    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._last: tuple[tuple[str, Plan, str], _Result] | None = None

    async def answer(self, question: ChunksRequest, report: Report) -> Answer:
        held = await self._take_tokenizer(question.tokenizer, report)
        key = (held.recipe.key, _plan(question), question.text)
        if self._last is None or self._last[0] != key:  # Turning a page cuts nothing again.
            self._last = key, await _cut(self._workshop, held, question)
        chunks, panel, rule = self._last[1]
        if held.entry and (most := held.entry.window) and key[1].size > most:
            too_long = f"{held.title} itself reads {most} tokens at most, and drops the rest."
            panel = replace(panel, caveats=[too_long, *panel.caveats])
        first = min(question.first, len(chunks) - 1)
        shown = range(first, first + drawn_from(chunks, first))
        if len(chunks) == drawn_from(chunks, 0):
            shown = range(len(chunks))
        return {
            "panel": panel.for_screen(),
            "rule": rule,
            "html": chunked_text_html(question.text.encode(), chunks, shown),
            "paging": {
                "first": shown.start,
                "stop": shown.stop,
                "total": len(chunks),
                "previous": shown.start - drawn_from(chunks, shown.start - 1)
                if shown.start
                else None,
            },
        }


def _plan(choices: ChunksSource) -> Plan:
    size = typed_count(choices.size, "The size", MOST_TOKENS)
    return Plan(size, typed_tokens(choices.overlap, "The overlap", size, "the size"), choices.unit)


async def _cut(workshop: Workshop, held: LoadedTokenizer, choices: ChunksSource) -> _Result:
    plan, text = _plan(choices), choices.text
    if not text:
        raise InputError("There is no document yet. Paste one, or upload a file.")
    work = len(text) * plan.size / (plan.size - plan.overlap)
    if work <= _THREAD_CHARS and held.entry:
        return await asyncio.to_thread(_result, held.engine, text, plan)
    return await workshop.jobs.run(_in_worker, held.recipe, text, plan)


def _in_worker(recipe: Recipe, text: str, plan: Plan) -> _Result:
    return _result(engine_for(recipe), text, plan)


def _result(engine: Engine, text: str, plan: Plan) -> _Result:
    split, chunks = chunk_text(engine, text, plan)
    added, own = special_count(engine), Trial("This text", len(text), len(split))
    pieces = piece_counts(engine, text, plan.size)
    rule = rule_html(own, pieces, sample_trials(engine), plan.size, added)
    return _Result(chunks, sizes_panel(chunks, plan, len(split), added), rule)


async def chunks_download(wanted: ChunksExport, workshop: Workshop) -> Iterable[str]:
    result = await _cut(workshop, await workshop.shelf.get(wanted.tokenizer), wanted)
    lines = chunk_lines(wanted.text.encode(), result.chunks)
    return iter(lambda: "".join(islice(lines, _LINES_A_WRITE)), "")
