"""Chunks on their text, their sizes as a chart, and the rule of thumb beside them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from statistics import median

import numpy as np

from tokviz._wording import plural, rounded
from tokviz.features.chunks.cutting import CHARACTERS_A_TOKEN, Chunk, Plan, Trial
from tokviz.render import charts
from tokviz.render.cells import COLOURS
from tokviz.render.markup import text_html
from tokviz.render.panel import Panel
from tokviz.tokenizers.spans import char_start

DRAWN_BYTES = 20_000
_DRAWN_CHUNKS = 100
_MOST_BARS = 300
_BINS = 50
_BY = {"tokens": "at tokens", "sentences": "at sentences", "paragraphs": "at paragraphs"}


def sizes_panel(chunks: Sequence[Chunk], plan: Plan, whole: int, added: int) -> Panel:
    sizes = [chunk.tokens for chunk in chunks]
    low, high, total = min(sizes), max(sizes), sum(sizes)
    spread = f"{low:,} to {high:,} tokens" if low < high else plural(high, "token")
    basis = f"Cut {_BY[plan.unit]}, and each encoded again alone"
    if added:
        basis += f" with the model’s {plural(added, 'special token')}"
    basis += f". Together they take {total:,}, and the document in one piece {whole + added:,}."
    chart = _bars(sizes, plan.size) if len(sizes) <= _MOST_BARS else _histogram(sizes, plan.size)
    chart["layout"]["meta"]["leastHeight"] = 130
    caveats = []
    bare = sum(earlier.end == later.start for earlier, later in pairwise(chunks))
    if plan.overlap and bare:
        caveats.append(
            f"{bare:,} of the {plural(len(chunks) - 1, 'cut')} have no overlap: there was no room."
            if bare > 1
            else "One cut has no overlap: there was no room."
        )
    return Panel(f"{plural(len(chunks), 'chunk')} of {spread}", basis, chart, caveats=caveats)


def _bars(sizes: Sequence[int], size: int) -> charts.Figure:
    numbers = list(range(1, len(sizes) + 1))
    tips = [charts.tip(f"Chunk {n}", plural(s, "token")) for n, s in enumerate(sizes, start=1)]
    places = list(range(len(sizes)))
    ticks = {"tickvals": numbers} if len(sizes) <= 20 else {}
    return charts.figure(
        [charts.columns(numbers, sizes, "@accent", customdata=places, hovertext=tips)],
        xaxis=charts.axis("Chunk", range=[0.4, max(len(sizes), 4) + 0.6], **ticks),
        yaxis=charts.axis("Tokens", range=[0, size * 1.08], tickvals=[0, size]),
        shapes=[charts.guide("y", size)],
    )


def _histogram(sizes: Sequence[int], size: int) -> charts.Figure:
    width = -(-size // _BINS)
    counts = np.bincount((np.array(sizes) - 1).clip(0) // width).tolist()
    spans = [(n * width + 1, min(size, (n + 1) * width)) for n in range(len(counts))]
    middles = [(2 * n + 1) * width / 2 + 0.5 for n in range(len(counts))]
    tips = [
        charts.tip(plural(count, "chunk"), f"{low:,} to {high:,} tokens")
        for count, (low, high) in zip(counts, spans, strict=True)
    ]
    title = f"Tokens in a chunk (median {median(sizes):,g})"
    return charts.figure(
        [charts.columns(middles, counts, "@accent", hovertext=tips)],
        xaxis=charts.axis(title, range=[0, size * 1.04 + 0.5]),
        yaxis=charts.axis("Chunks"),
        bargap=0.1,
    )


def page_of(chunks: Sequence[Chunk], first: int) -> tuple[range, int | None]:
    """The chunks that are drawn from `first` on, and where the page before them begins."""
    if len(chunks) == _page_length(chunks, 0):
        return range(len(chunks)), None
    first = min(first, len(chunks) - 1)
    previous = first - _page_length(chunks, first - 1, step=-1) if first else None
    return range(first, first + _page_length(chunks, first)), previous


def _page_length(chunks: Sequence[Chunk], first: int, step: int = 1) -> int:
    """How many chunks make a page, going forwards or backwards from `first`."""
    count = 1
    while count < _DRAWN_CHUNKS and 0 <= (other := first + step * count) < len(chunks):
        low, high = sorted((first, other))
        if chunks[high].end - chunks[low].start > DRAWN_BYTES:
            break
        count += 1
    return count


def chunked_text_html(data: bytes, chunks: Sequence[Chunk], shown: range) -> str:
    """The text once. What lies in two chunks has both their colours."""
    origin, end = chunks[shown.start].start, chunks[shown[-1]].end
    stop = char_start(data, min(end, origin + DRAWN_BYTES))
    # The neighbours' overlaps are on this text too.
    near = range(max(0, shown.start - 1), min(len(chunks), shown.stop + 1))
    edges = {min(max(edge, origin), stop) for n in near for edge in chunks[n][:2]}
    parts = []
    for left, right in pairwise(sorted(edges)):
        holders = [n for n in near if chunks[n].start <= left < chunks[n].end]
        parts += [_label(n, chunks[n]) for n in shown if chunks[n].start == left]
        colours = [f"var(--tv-c{n % COLOURS})" for n in (holders[0], holders[-1])]
        names = " and ".join(str(n + 1) for n in sorted({holders[0], holders[-1]}))
        look = "tv-stretch tv-overlap" if len(holders) > 1 else "tv-stretch"
        parts.append(
            f'<span class="{look}" style="--fill:{colours[0]};--next:{colours[1]}" '
            f'title="{"In both chunks" if len(holders) > 1 else "Chunk"} {names}">'
            f"{text_html(data[left:right].decode(), reveal=False)}</span>"
        )
    rest = f'<span class="tv-gap">{plural(end - stop, "more byte")} counted, not drawn</span>'
    return f'<div class="tv-block">{"".join(parts)}{rest * (stop < end)}</div>'


def _label(index: int, chunk: Chunk) -> str:
    size = plural(chunk.tokens, "token")
    return (
        f'<b class="tv-chunk-label" data-chunk="{index}">#{index + 1:,}<small>· {size}</small></b>'
    )


def rule_html(
    own: Trial, pieces: Sequence[int], others: Sequence[Trial], size: int, added: int
) -> str:
    width, over = CHARACTERS_A_TOKEN * size, sum(piece > size for piece in pieces)
    if over:
        finding = f"overflows in {over:,} of {plural(len(pieces), 'piece')}, by up to "
        finding += plural(max(pieces) - size, "token")
    elif pieces[1:]:
        finding = f"fits, and fills {rounded(100 * own.filled(size, added), 0)}% of the budget"
    else:
        finding = "takes this text as one piece, which fits"
    trials = [own, *others] if pieces[1:] else others  # A shorter text would be extrapolated.
    fills = [trial.filled(size, added) for trial in trials]
    scale = max(1.25, *fills)
    rows = "".join(
        f'<div data-over="{str(fill > 1).lower()}" '
        f'title="{rounded(trial.characters / max(trial.tokens, 1), 2)} characters a token">'
        f"<span>{escape(trial.title)}</span>"
        f'<i style="--share:{fill / scale:.4f};--edge:{1 / scale:.4f}"></i>'
        f"<b>{rounded(100 * fill, 0)}%</b></div>"
        for trial, fill in zip(trials, fills, strict=True)
    )
    return (
        f"<h3>“{CHARACTERS_A_TOKEN} characters a token” {finding}</h3>"
        f'<p class="tv-basis">The share of {plural(size, "token")} that {width:,} characters '
        f'take.</p><div class="tv-fills">{rows}</div>'
    )


_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def chunk_lines(data: bytes, chunks: Iterable[Chunk]) -> Iterator[str]:
    """JSON Lines. What a reader might end a line at, or a terminal act on, is escaped."""
    for start, end, count in chunks:
        fields = {"text": data[start:end].decode(), "start": start, "end": end, "count": count}
        line = json.dumps(fields, ensure_ascii=False)
        yield _UNSAFE_IN_A_LINE.sub(lambda found: json.dumps(found[0])[1:-1], line) + "\n"
