"""One text under one tokenizer."""

import asyncio
from functools import lru_cache

from tokviz.errors import InputError
from tokviz.features.explore.details import details_html
from tokviz.features.explore.options import ExplainRequest, InspectRequest, SplitRequest
from tokviz.features.explore.replay import telling_token
from tokviz.features.explore.why.stages import pipeline_answer
from tokviz.features.explore.why.stream import stream_answer
from tokviz.features.explore.why.word import word_answer
from tokviz.render.blocks import VIEWS, open_view, token_before
from tokviz.render.legend import legend_html
from tokviz.render.markup import line_html
from tokviz.runtime.windows import byte_offset, fill_window
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.summary import Summary
from tokviz.ui.desks.base import STALE, Answer, Desk, Report
from tokviz.ui.messages.base import LookUp, Window, WindowRequest

# The first difference seldom changes from one key to the next.
_passage_html = lru_cache(maxsize=1_024)(line_html)


class ExploreDesk(Desk):
    _split: Split
    _from_ids = False
    _last_typed: Split | None = None

    async def answer(self, question: SplitRequest, report: Report) -> Answer:
        held = await self._take_tokenizer(question.tokenizer, report)
        split, summary = await self._workshop.split(held, question, self._last_typed)
        self._split, self._from_ids = split, question.from_ids
        self._last_typed = None if question.from_ids else split
        token = None
        if not question.from_ids:
            token = token_before(split, byte_offset(split.text, question.caret))
        windows = [self._window(window, token) for window in question.windows]
        return _summary(split, summary) | {"windows": windows, "caretToken": token}

    async def look_up(self, request: LookUp) -> Answer:
        split = self._split
        if isinstance(request, WindowRequest):
            return self._window(request, None)
        if isinstance(request, InspectRequest) and request.token < len(split):
            token = request.token
            return {"html": details_html(split, token), "byte": _word_byte(split, token)}
        if isinstance(request, ExplainRequest) and len(split):
            if self._from_ids and request.lens != "stream":
                raise InputError(
                    "These ids were pasted, so no split made them. "
                    "Press “Edit as text” to see how their text is split."
                )
            return await asyncio.to_thread(_explain, split, request)
        return STALE

    def _window(self, window: Window, caret_token: int | None) -> Answer:
        if window.view not in VIEWS:
            return STALE
        token = caret_token if window.token is None else window.token
        view = open_view(self._split, window.view, reveal=window.reveal)
        return fill_window(view, window, token if (token or 0) < len(self._split) else None)


def _word_byte(split: Split, token: int) -> int:
    """A place in the token's word under any tokenizer, which a space in front of it is not."""
    start, end = int(split.spans.starts[token]), int(split.spans.ends[token])
    return end - len(split.data[start:end].lstrip() or split.data[start:end])


def _explain(split: Split, request: ExplainRequest) -> Answer:
    if request.byte is not None:
        token = token_before(split, request.byte + 1) or 0
    else:
        token = (
            telling_token(split) if request.token is None else min(request.token, len(split) - 1)
        )
    answer: Answer = {"token": token, "byte": _word_byte(split, token)}
    if request.lens == "word":
        return answer | word_answer(split, token, request.variant)
    return answer | (pipeline_answer if request.lens == "pipeline" else stream_answer)(split, token)


def _summary(split: Split, summary: Summary) -> Answer:
    trip = summary.round_trip
    return {
        "counts": vars(summary.counts),
        "roundTrip": {
            "lossless": trip.lossless,
            "changes": trip.changes,
            "beforeHtml": _passage_html(trip.before),
            "afterHtml": _passage_html(trip.after),
        },
        "hints": [vars(hint) for hint in summary.hints],
        "legendHtml": legend_html(split),
    }
