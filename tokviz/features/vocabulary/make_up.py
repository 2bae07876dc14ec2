"""From one vocabulary's index, or from two, to a chart of their entries by script and kind."""

from collections.abc import Sequence
from html import escape

import numpy as np

from tokviz._wording import percent, plural
from tokviz.features.vocabulary.index import FRAGMENT, KINDS, SCRIPTS, SPECIAL, WORD, Index
from tokviz.render import charts
from tokviz.render.panel import Panel
from tokviz.tokenizers.spans import Integers

_CHARTED_SCRIPTS = 11
_ALWAYS_CHARTED = ("Latin", "Cyrillic", "Han", "Arabic", "Devanagari", "Thai")
_EXAMPLES = 8
_GROUP_NAMES = (*SCRIPTS, *KINDS.values())
_GROUPS = len(_GROUP_NAMES)


def _charted(
    counts: Integers, most_scripts: int, always: Sequence[str] = ()
) -> dict[str, list[int]]:
    """The groups in each bar: the largest scripts, the rest together, then the other kinds."""
    named = sorted(range(1, len(SCRIPTS) - 1), key=lambda group: -counts[group])
    fixed = [group for group in named if SCRIPTS[group] in always]
    others = [group for group in named if counts[group] and group not in fixed]
    shown = {*fixed, *others[: most_scripts - len(fixed)]}
    rows = {SCRIPTS[group]: [group] for group in named if group in shown}
    rows[SCRIPTS[-1]] = [group for group in range(1, len(SCRIPTS)) if group not in shown]
    return rows | {_GROUP_NAMES[g]: [g] for g in range(len(SCRIPTS) + WORD + 1, _GROUPS)}


def make_up_panel(index: Index) -> Panel:
    counts = np.bincount(index.groups, minlength=_GROUPS)
    rows = _charted(counts, _CHARTED_SCRIPTS, _ALWAYS_CHARTED)
    sizes = [int(counts[groups].sum()) for groups in rows.values()]
    labels = [f"{size:,} · {percent(size / len(index))}" for size in sizes]
    # A click on a bar searches for its kind and its script.
    filters = {name: f"word:{name}" for name in SCRIPTS} | {SCRIPTS[-1]: "word:"}
    filters |= {name: f"{kind}:" for kind, name in KINDS.items()}
    clicks = [filters[name] for name in rows]
    colours = ["@accent" if name in SCRIPTS else "@neutral" for name in rows]
    tips = list(map(charts.tip, rows, labels))
    chart = charts.figure(
        [
            charts.bars(sizes, colours, customdata=clicks, hovertext=tips),
            {**charts.end_labels(sizes, labels), "customdata": clicks, "hoverinfo": "none"},
        ],
        rows=list(rows),
        xaxis=charts.value_axis("Tokens", max(sizes) * 1.05),
    )
    chart["layout"]["meta"]["leastHeight"] -= 70
    largest = 1 + int(counts[1 : len(SCRIPTS)].argmax())
    other = "Latin" if SCRIPTS[largest] == "Devanagari" else "Devanagari"
    return Panel(
        f"{index.title} has {plural(int(counts[largest]), 'token')} for {SCRIPTS[largest]} words, "
        f"and {counts[SCRIPTS.index(other)]:,} for {other}",
        "A script with few tokens is spelled in letters or bytes, which causes the gaps on the "
        "Languages page. Click a bar to list its tokens.",
        chart,
    )


def overlap(first: Index, second: Index) -> list[Integers]:
    """The rows that only the first has, its rows that both have, and the second's own rows.

    Two entries for one text, such as "A" and <0x41>, count once.
    """

    def rows(index: Index) -> dict[str, int]:
        ordinary = np.flatnonzero(index.kinds != SPECIAL)
        # Of two such entries, the one that is not a fragment is kept.
        in_order = ordinary[np.argsort(index.kinds[ordinary] != FRAGMENT, kind="stable")]
        return {index.texts[row]: row for row in in_order.tolist()}

    ours, theirs = rows(first), rows(second)
    parts = (
        [row for text, row in ours.items() if text not in theirs],
        [row for text, row in ours.items() if text in theirs],
        [row for text, row in theirs.items() if text not in ours],
    )
    return [np.array(sorted(part), int) for part in parts]


def overlap_panel(first: Index, second: Index) -> Panel:
    first_alone, shared, second_alone = overlap(first, second)
    parts = [
        (f"Only {first.title}", first, first_alone, "@series0"),
        ("Both", first, shared, "@neutral"),
        (f"Only {second.title}", second, second_alone, "@series1"),
    ]
    counts = [np.bincount(index.groups[rows], minlength=_GROUPS) for _, index, rows, _ in parts]
    totals = np.sum(counts, axis=0)
    rows = {name: groups for name, groups in _charted(totals, 5).items() if totals[groups].any()}
    traces, examples = [], ""
    for (name, index, members, colour), each in zip(parts, counts, strict=True):
        sizes = [int(each[groups].sum()) for groups in rows.values()]
        tips = [charts.tip(row, f"{name}: {n:,}") for row, n in zip(rows, sizes, strict=True)]
        traces.append(charts.bars(sizes, colour, name=f"{name} ({len(members):,})", hovertext=tips))
        if len(members):
            links = "".join(index.link(row, 14) for row in _example_rows(index, members))
            examples += f'<p class="tv-token-row"><small>{escape(name)}</small>{links}</p>'
    chart = charts.figure(
        traces,
        rows=list(rows),
        barmode="stack",
        showlegend=True,
        xaxis=charts.axis("Tokens"),
    )
    count = len(shared)
    shares = [percent(count / max(1, count + len(alone))) for alone in (first_alone, second_alone)]
    return Panel(
        f"{plural(count, 'token')} are in both: {shares[0]} of {first.title} and "
        f"{shares[1]} of {second.title}",
        "Tokens are compared by the text that they stand for, so Ġthe, ▁the and WordPiece’s “the” "
        "are one. Ids and special tokens are left aside.",
        chart,
        examples,
    )


def _example_rows(index: Index, rows: Integers) -> list[int]:
    """A few evenly spaced rows, which are words if there are any."""
    words = rows[index.kinds[rows] == WORD]
    pool = words if len(words) else rows
    places = np.linspace(0, len(pool) - 1, _EXAMPLES + 2, dtype=int)[1:-1]
    return list(dict.fromkeys(pool[places].tolist()))
