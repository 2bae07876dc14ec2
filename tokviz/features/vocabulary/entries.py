"""A vocabulary's entries: listed, charted by group, and held against another's."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

import numpy as np

from tokviz._wording import percent, plural
from tokviz.features.vocabulary.index import (
    FRAGMENT,
    KINDS,
    SCRIPTS,
    WORD,
    Index,
    group_name,
    overlap,
)
from tokviz.render import charts
from tokviz.render.markup import line_html, marked_piece
from tokviz.render.panel import Panel
from tokviz.render.tables import Cell, Markup, Records, table_html
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import Integers

PAGE_ROWS = 100
_CHARTED_SCRIPTS = 11
_ALWAYS_CHARTED = ("Latin", "Cyrillic", "Han", "Arabic", "Devanagari", "Thai")
_EXAMPLES = 8
_KIND_NAMES = ("word", "code-like", "digits", "whitespace", "symbol", "byte fragment", "special")
_GROUPS = len(SCRIPTS) + len(KINDS)


@dataclass(frozen=True)
class Book:
    """A vocabulary, with the names that it goes by."""

    key: str
    title: str
    engine: Engine
    index: Index

    def link(self, row: int, limit: int = 30) -> str:
        query = urlencode({"tokenizer": self.key, "ids": self.index.ids[row]})
        # The space that the index gives a WordPiece is for comparing, and is not in its length.
        is_wordpiece = "##" in self.engine.piece_markers
        text = (self.index.pieces if is_wordpiece else self.index.texts)[row]
        return (
            f'<a class="tv-token" href="./?{escape(query)}" title="Open in Explore">'
            f"{line_html(text, limit=limit) or '∅'}</a>"
        )


def _table(book: Book, rows: Integers) -> str:
    index = book.index
    cells: list[list[Cell]] = [
        [
            str(index.ids[row]),
            Markup(book.link(row)),
            Markup(
                f"<samp>{marked_piece(index.pieces[row][:121], book.engine.piece_markers)}</samp>"
            ),
            _KIND_NAMES[index.kinds[row]],
            SCRIPTS[index.scripts[row]],
            f"{index.lengths[row]:,}",
        ]
        for row in rows.tolist()
    ]
    headings = {
        "Id": "Its number",
        "Token": "The text that it stands for",
        "Piece": "As the vocabulary spells it",
        "Kind": "",
        "Script": "Of its first letter",
        "Length": "In characters, or in bytes for a fragment",
    }
    return f'<div class="tv-entries">{table_html(headings, cells)}</div>' if cells else ""


def search_panel(book: Book, rows: Integers, first: int, is_filtered: bool) -> Panel:
    whole = plural(len(book.index), "token")
    finding = (
        f"{len(rows):,} of {book.title}’s {whole} match"
        if is_filtered
        else f"{book.title} has {whole}"
    )
    basis = "A token opens in Explore. A dot is a space."
    if not len(rows):
        finding = f"None of {book.title}’s {whole} matches"
        basis = (
            "Check the search and the filters. Text that is no one token is spelled with several."
        )
    gaps = (book.engine.vocab_size or 0) - len(book.index)
    basis += f" {gaps:,} of its {book.engine.vocab_size:,} ids are unused." * (gaps > 0)
    return Panel(finding, basis, html=_table(book, rows[first : first + PAGE_ROWS]))


def longest_panel(book: Book, rows: Integers, first: int, is_filtered: bool) -> Panel:
    if not len(rows):
        return search_panel(book, rows, first, is_filtered)
    index, top = book.index, rows[0]
    size = plural(int(index.lengths[top]), "byte" if index.kinds[top] == FRAGMENT else "character")
    which = "matching token" if is_filtered else "token"
    return Panel(
        f"{book.title}’s longest {which} is {size} long",
        "A long token is a string that its training text repeated often. Filter by kind or script.",
        html=_table(book, rows[first : first + PAGE_ROWS]),
    )


def entry_records(book: Book, rows: Integers) -> Records:
    index, kinds = book.index, list(KINDS)
    values = [
        [
            int(index.ids[row]),
            index.pieces[row],
            book.engine.surface(int(index.ids[row])).decode(errors="surrogateescape"),
            kinds[index.kinds[row]],
            SCRIPTS[index.scripts[row]],
            int(index.lengths[row]),
        ]
        for row in rows.tolist()
    ]
    return Records("Tokens", ("id", "piece", "text", "kind", "script", "length"), values)


def _charted(
    counts: Integers, most_scripts: int, always: Sequence[str] = ()
) -> dict[str, list[int]]:
    """Each row's groups: the largest scripts, the rest together, then the other kinds."""
    named = sorted(range(1, len(SCRIPTS) - 1), key=lambda group: -counts[group])
    fixed = [group for group in named if SCRIPTS[group] in always]
    others = [group for group in named if counts[group] and group not in fixed]
    shown = {*fixed, *others[: most_scripts - len(fixed)]}
    rows = {SCRIPTS[group]: [group] for group in named if group in shown}
    rows[SCRIPTS[-1]] = [group for group in range(1, len(SCRIPTS)) if group not in shown]
    return rows | {group_name(g): [g] for g in range(len(SCRIPTS) + WORD + 1, _GROUPS)}


def make_up_panel(book: Book) -> Panel:
    total, counts = len(book.index), np.bincount(book.index.groups, minlength=_GROUPS)
    rows = _charted(counts, _CHARTED_SCRIPTS, _ALWAYS_CHARTED)
    sizes = [int(counts[groups].sum()) for groups in rows.values()]
    is_script = [groups[0] < len(SCRIPTS) for groups in rows.values()]
    labels = [f"{size:,} · {percent(size / total)}" for size in sizes]
    filters = [
        f"word:{name}" if script else f"{list(KINDS)[groups[0] - len(SCRIPTS)]}:"
        for (name, groups), script in zip(rows.items(), is_script, strict=True)
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "y": list(range(len(rows))),
        "customdata": [each.replace(SCRIPTS[-1], "") for each in filters],
        "hovertext": [charts.tip(name, text) for name, text in zip(rows, labels, strict=True)],
        "marker": {"color": ["@accent" if script else "@neutral" for script in is_script]},
    }
    chart = charts.figure(
        [
            bars,
            {
                **charts.end_labels(sizes, labels),
                "customdata": bars["customdata"],
                "hoverinfo": "none",
            },
        ],
        rows=len(rows),
        xaxis=charts.value_axis("Tokens", max(sizes) * 1.05),
        yaxis=charts.rows_axis(list(rows)),
    )
    chart["layout"]["meta"]["leastHeight"] -= 70
    largest = 1 + int(counts[1 : len(SCRIPTS)].argmax())
    other = "Latin" if SCRIPTS[largest] == "Devanagari" else "Devanagari"
    return Panel(
        f"{book.title} has {plural(int(counts[largest]), 'token')} for {SCRIPTS[largest]} words, "
        f"and {counts[SCRIPTS.index(other)]:,} for {other}",
        "A script with few tokens is spelled in letters or bytes, which causes the gaps on the "
        "Languages page. Click a bar to list its tokens.",
        chart,
    )


def overlap_panel(first: Book, second: Book) -> Panel:
    found = overlap(first.index, second.index)
    parts = [
        (f"Only {first.title}", first, found.first_alone, "@series0"),
        ("Both", first, found.first_shared, "@neutral"),
        (f"Only {second.title}", second, found.second_alone, "@series1"),
    ]
    counts = [np.bincount(book.index.groups[rows], minlength=_GROUPS) for _, book, rows, _ in parts]
    charted = _charted(np.sum(counts, axis=0), 5)
    rows = {name: g for name, g in charted.items() if any(each[g].sum() for each in counts)}
    traces = []
    for (name, _, members, colour), each in zip(parts, counts, strict=True):
        sizes = [int(each[groups].sum()) for groups in rows.values()]
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": charts.label(f"{name} ({len(members):,})"),
                "x": sizes,
                "y": list(range(len(rows))),
                "hovertext": [
                    charts.tip(r, f"{name}: {n:,}") for r, n in zip(rows, sizes, strict=True)
                ],
                "marker": {"color": colour},
            }
        )
    chart = charts.figure(
        traces,
        rows=len(rows),
        barmode="stack",
        showlegend=True,
        xaxis={"title": {"text": "Tokens"}},
        yaxis=charts.rows_axis(list(rows)),
    )
    examples = "".join(
        f'<p class="tv-token-row"><small>{escape(name)}</small>'
        f"{''.join(book.link(row, 14) for row in _spread(book.index, members))}</p>"
        for name, book, members, _ in parts
        if len(members)
    )
    shared = len(found.first_shared)
    shares = [
        percent(shared / max(1, shared + len(alone)))
        for alone in (found.first_alone, found.second_alone)
    ]
    return Panel(
        (
            f"{plural(shared, 'token')} are in both: {shares[0]} of {first.title} and "
            f"{shares[1]} of {second.title}"
        ),
        "Tokens are compared by the text that they stand for, so Ġthe, ▁the and WordPiece’s “the” "
        "are one. Ids and special tokens are left aside.",
        chart,
        examples,
    )


def _spread(index: Index, rows: Integers) -> list[int]:
    words = rows[index.kinds[rows] == WORD]
    pool = words if len(words) else rows
    return list(
        dict.fromkeys(pool[np.linspace(0, len(pool) - 1, _EXAMPLES + 2, dtype=int)[1:-1]].tolist())
    )
