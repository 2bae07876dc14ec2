"""One text under several tokenizers. A row that is slow or has failed holds up no other."""

import asyncio
from typing import cast, get_args

from tokviz.features.compare import scoreboard
from tokviz.features.compare.aligned import AlignedView
from tokviz.features.compare.columns import AlignedName
from tokviz.features.compare.comparison import Row, baseline_of, caveat, encode_speeds
from tokviz.features.compare.documents import heading, key_html, tracks_of
from tokviz.features.compare.options import CompareRequest, SpeedRequest
from tokviz.features.compare.rows import ComparisonRow
from tokviz.runtime.windows import byte_offset, fill_window
from tokviz.tokenizers.split import to_utf8
from tokviz.ui.desks.base import STALE, Answer, Desk, Report
from tokviz.ui.messages.base import LookUp, Window, WindowRequest
from tokviz.ui.workshop import Workshop

# After this, the rows that are done are sent, and the page asks again for the rest.
_PATIENCE_SECONDS = 1.0


class CompareDesk(Desk):
    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._lanes: dict[str, ComparisonRow] = {}
        self._rows: list[Row] = []

    async def answer(self, question: CompareRequest, report: Report) -> Answer:
        to_utf8(question.text)  # A fault of the text is no row's fault.
        for name in self._lanes.keys() - (set(question.tokenizers) - set(question.retry)):
            self._lanes.pop(name).stop()
        lanes = [
            self._lanes.setdefault(name, ComparisonRow(self._workshop, name))
            for name in question.tokenizers
        ]
        tasks = [(lane, lane.start(question)) for lane in lanes]
        if loaded := [task for lane, task in tasks if lane.held]:
            await asyncio.wait(loaded, timeout=_PATIENCE_SECONDS)

        rows = self._rows = [lane.row for lane in lanes]
        baseline, tracks = baseline_of(rows, question.baseline), tracks_of(rows)
        caret = byte_offset(question.text, question.caret)
        return {
            "rows": [
                self._describe(lane, row, baseline) | {"bar": share}
                for lane, row, share in zip(lanes, rows, scoreboard.bar_shares(rows), strict=True)
            ],
            "finding": heading(rows, baseline),
            "caveat": caveat(rows),
            "keyHtml": key_html(tracks, question.view),
            "windows": [self._window(window, caret) for window in question.windows],
        }

    async def look_up(self, request: LookUp) -> Answer:
        if isinstance(request, WindowRequest):
            return self._window(request, request.token)
        if isinstance(request, SpeedRequest):
            speeds = await asyncio.to_thread(encode_speeds, self._rows)
            return {"speeds": list(map(scoreboard.speed, speeds))}
        return STALE

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.stop()

    def _describe(self, lane: ComparisonRow, row: Row, baseline: Row) -> Answer:
        result = row.result
        return {
            "name": lane.name,
            "tokenizer": lane.held.describe() if lane.held else None,
            "progress": None if result or row.error else self._progress(lane.name),
            "error": row.error,
            "figures": scoreboard.figures(row, baseline),
            "isBaseline": row is baseline,
            "understated": bool(result and result.is_understated),
            "missesText": bool(result and result.misses_text),
            "changes": result.summary.round_trip.changes if result else [],
        }

    def _window(self, window: Window, target: int | None) -> Answer:
        if window.view not in get_args(AlignedName):
            return STALE
        view = AlignedView(tracks_of(self._rows), cast(AlignedName, window.view))
        return fill_window(view, window, target)
