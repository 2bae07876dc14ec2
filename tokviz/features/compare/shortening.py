"""Two versions of a text under one tokenizer."""

import asyncio
from bisect import bisect_right

from tokviz.features.compare.comparison import Row, unknown_caveat
from tokviz.features.compare.options import VersionsRequest, VersionsSource
from tokviz.features.compare.savings import SavingsView, verdict
from tokviz.features.compare.versions import Versions, check_version, compare_versions
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.runtime.windows import byte_offset, fill_window
from tokviz.ui.desks.base import STALE, Answer, Desk, Report
from tokviz.ui.messages.base import LookUp, WindowRequest
from tokviz.ui.workshop import Workshop


class VersionsDesk(Desk):
    _versions: Versions | None = None

    async def answer(self, question: VersionsRequest, report: Report) -> Answer:
        held = await self._take_tokenizer(question.tokenizer, report)
        versions, warning = await weigh_versions(self._workshop, held, question, self._versions)
        self._versions = versions
        line = _pair_at_caret(versions, question)
        return {
            "before": len(versions.before),
            "after": len(versions.after),
            "finding": verdict(versions),
            "caveat": warning,
            "windows": [
                fill_window(SavingsView(versions), each, line) for each in question.windows
            ],
        }

    async def look_up(self, request: LookUp) -> Answer:
        if isinstance(request, WindowRequest) and self._versions:
            return fill_window(SavingsView(self._versions), request, request.token)
        return STALE


async def weigh_versions(
    workshop: Workshop,
    held: LoadedTokenizer,
    source: VersionsSource,
    earlier: Versions | None = None,
) -> tuple[Versions, str]:
    """The two versions line against line, and a warning if unknown text flatters either."""
    check_version(source.text, "The original")
    check_version(source.revised, "The revision")
    revised = source.model_copy(update={"text": source.revised})
    before = await workshop.measure(held, source, earlier.before if earlier else None)
    after = await workshop.measure(held, revised, earlier.after if earlier else None)
    sides = {"original": before, "revision": after}
    rows = [Row(side, f"{held.title} in the {side}", result) for side, result in sides.items()]
    versions = await asyncio.to_thread(compare_versions, before.split, after.split)
    return versions, unknown_caveat(rows)


def _pair_at_caret(versions: Versions, question: VersionsRequest) -> int | None:
    side = "after" if question.caret_in_revised else "before"
    caret = byte_offset(getattr(versions, side).text, question.caret)
    lines = [
        (line.start, i) for i, pair in enumerate(versions.pairs) if (line := getattr(pair, side))
    ]
    return lines[bisect_right(lines, (caret, len(versions.pairs))) - 1][1] if lines else None
