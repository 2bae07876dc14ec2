"""From a query to the entries of a vocabulary that match it, as a table and as CSV rows."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tokviz._wording import plural
from tokviz.errors import InputError, brief
from tokviz.features.vocabulary.index import FRAGMENT, KINDS, SCRIPTS, Index
from tokviz.features.vocabulary.patterns import matching
from tokviz.render.markup import marked_piece
from tokviz.render.panel import Panel
from tokviz.render.tables import Cell, Markup, Records, table_html
from tokviz.tokenizers.spans import Integers, Mask

Mode = Literal["text", "id", "pattern"]

PAGE_ROWS = 100
_KIND_NAMES = ("word", "code-like", "digits", "whitespace", "symbol", "byte fragment", "special")
_ID_OR_RANGE = re.compile(r"([0-9]{1,12})(?:\s*(?:-|–|to|\.\.)\s*([0-9]{1,12}))?")
_THOUSANDS = re.compile(r"(?<![0-9,])[0-9]{1,3},[0-9]{3}(?![0-9,])")


@dataclass(frozen=True)
class Query:
    text: str = ""
    mode: Mode = "text"
    script: str = ""
    kind: str = ""
    shortest: int = 0
    longest: int | None = None


def search(index: Index, query: Query) -> Integers:
    """The matching rows are in the order of ids, except that exact matches come first."""
    wanted = index.lengths >= query.shortest
    if query.longest is not None:
        if query.longest < query.shortest:
            raise InputError("The shortest length is above the longest. Swap them.")
        wanted &= index.lengths <= query.longest
    if query.script in SCRIPTS[1:]:
        wanted &= index.scripts == SCRIPTS.index(query.script)
    if query.kind in KINDS:
        wanted &= index.kinds == list(KINDS).index(query.kind)
    if not query.text:
        return np.flatnonzero(wanted)
    if query.mode == "id":
        return np.flatnonzero(wanted & _by_id(index, query.text))
    if query.mode == "pattern":
        return np.flatnonzero(wanted & np.frombuffer(matching(query.text, index.packed), bool))
    return _by_text(index, query.text, wanted)


def _by_id(index: Index, typed: str) -> Mask:
    def as_one_id(found: re.Match[str]) -> str:
        joined = found[0].replace(",", "")
        return joined if int(joined) <= index.ids[-1] else found[0]

    plain = _THOUSANDS.sub(as_one_id, typed)
    if _ID_OR_RANGE.sub("", plain).strip(" ,;[]"):
        raise InputError(f"“{brief(typed, 30)}” is not an id. Type 262, or 1 2 3, or 100-200.")
    found = np.zeros(len(index), bool)
    for first, last in _ID_OR_RANGE.findall(plain):
        low, high = sorted((int(first), int(last or first)))
        found |= (index.ids >= low) & (index.ids <= high)
    return found


def _by_text(index: Index, text: str, wanted: Mask) -> Integers:
    folded = text.replace("·", " ").lower() if len(text) > 1 else text.lower()
    found = np.array([folded in each for each in index.folded])
    # A piece may be typed as the vocabulary spells it.
    found |= np.array([each == text for each in index.pieces])
    if re.match("##.|▁|Ġ|Ċ|<0x", text):
        found |= np.array([each.startswith(text) for each in index.pieces])
    rows = np.flatnonzero(found & wanted)
    core = folded.strip()
    is_first = [
        index.folded[row].strip() == core or index.pieces[row] == text for row in rows.tolist()
    ]
    leading = np.array(is_first, bool)

    def rank(row: int) -> tuple[bool, bool]:
        return index.texts[row] != text, index.pieces[row] != text

    return np.concatenate([np.array(sorted(rows[leading].tolist(), key=rank), int), rows[~leading]])


def listing_panel(
    index: Index, rows: Integers, first: int, query: Query, *, longest_first: bool
) -> Panel:
    """It lists one page of the rows, from `first` on."""
    is_filtered, whole = query != Query(mode=query.mode), plural(len(index), "token")
    finding, basis = f"{index.title} has {whole}", "A token opens in Explore. A dot is a space."
    html = _table(index, rows[first : first + PAGE_ROWS]) if len(rows) else ""
    if not len(rows):
        finding = f"None of {index.title}’s {whole} matches"
        basis = (
            "Check the search and the filters. Text that is no one token is spelled with several."
        )
    elif longest_first:
        unit = "byte" if index.kinds[rows[0]] == FRAGMENT else "character"
        which = "matching token" if is_filtered else "token"
        return Panel(
            f"{index.title}’s longest {which} is {plural(int(index.lengths[rows[0]]), unit)} long",
            "A long token is a string that its training text repeated often. "
            "Filter by kind or script.",
            html=html,
        )
    elif is_filtered:
        finding = f"{len(rows):,} of {index.title}’s {whole} match"
    if (gaps := (index.engine.vocab_size or 0) - len(index)) > 0:
        basis += f" {gaps:,} of its {index.engine.vocab_size:,} ids are unused."
    return Panel(finding, basis, html=html)


def _table(index: Index, rows: Integers) -> str:
    markers = index.engine.piece_markers
    cells: list[list[Cell]] = [
        [
            str(index.ids[row]),
            Markup(index.link(row)),
            Markup(f"<samp>{marked_piece(index.pieces[row][:121], markers)}</samp>"),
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
    return f'<div class="tv-entries">{table_html(headings, cells)}</div>'


def entry_records(index: Index, rows: Integers) -> Records:
    kinds = list(KINDS)
    values = [
        [
            int(index.ids[row]),
            index.pieces[row],
            index.engine.surface(int(index.ids[row])).decode(errors="surrogateescape"),
            kinds[index.kinds[row]],
            SCRIPTS[index.scripts[row]],
            int(index.lengths[row]),
        ]
        for row in rows.tolist()
    ]
    return Records("Tokens", ("id", "piece", "text", "kind", "script", "length"), values)
