"""Cells, terminal text and JSON, made one token at a time. The fast code is held equal to this."""

import json
from bisect import bisect_left
from itertools import pairwise

from tokviz.render.blocks import open_view
from tokviz.render.cells import COLOURS, Cell, dropped_cells, glyph_cuts, glyph_edges, to_text
from tokviz.render.invisibles import as_plain_text
from tokviz.render.records import record
from tokviz.render.terminal import TOKEN_STYLES, marked

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def cuts(split, start, end, tokens):
    edges = glyph_edges(split.data[start:end], start)
    wanted = {edge for token in tokens for edge in (token.start, token.end) if start < edge < end}
    found = glyph_cuts(edges, {start, end, *wanted})
    for token in tokens:
        if token.shared and token.start > start:
            found.add(edges[bisect_left(edges, token.start) - 1])
    return sorted(found)


def cells(split, start, end):
    touching = split.touching(start, end)
    tokens = split.tokens(touching.start, touching.stop)
    drawn = 0

    def inserted_up_to(position):
        nonlocal drawn
        while drawn < len(tokens) and tokens[drawn].end <= position:
            if tokens[drawn].inserted:
                yield Cell("inserted", tokens[drawn].piece, touching[drawn], 1)
            drawn += 1

    for left, right in pairwise(cuts(split, start, end, tokens)):
        yield from inserted_up_to(left)
        stop = drawn
        while stop < len(tokens) and tokens[stop].start < right + tokens[stop].shared:
            stop += 1
        if held := tokens[drawn:stop]:
            covered = sum(min(token.end, right) - max(token.start, left) for token in held)
            text = to_text(split.data[left:right])
            yield Cell("token", text, touching[drawn], len(held), covered < right - left)
            drawn = stop - 1
        else:
            yield from dropped_cells(split, left, right)
    yield from inserted_up_to(end)


def appearance(split, cell):
    text = marked(cell.role, as_plain_text(cell.text, reveal=cell.role == "lost"))
    if cell.role != "token":
        return text, {"separator": "", "lost": "2;9", "inserted": "2;7"}[cell.role]
    kinds = {token.kind for token in split.tokens(cell.first, cell.first + cell.size)}
    count = str(cell.size).translate(SUPERSCRIPTS) if cell.size > 1 else ""
    if "unknown" in kinds:
        return f"[?{text}?]{count}", "38;5;231;48;5;124"
    if "special" in kinds:
        return text + count, "1;7"
    return text + count, TOKEN_STYLES[cell.first % COLOURS] + (";4" if cell.first % 2 else "")


def terminal_text(split, colour):
    lines = [[]]
    for block in open_view(split, "text").blocks_from(0):
        for cell in cells(split, block.start, block.stop):
            text, style = appearance(split, cell)
            lines[-1].append(f"\x1b[{style}m{text}\x1b[0m" if colour and style else text)
        if split.data[block.start : block.stop].endswith(b"\n"):
            lines.append([])
    return "".join(("" if colour else "│").join(line) + "\n" for line in lines if line)


def json_text(split, **more_fields):
    fields = {
        "tokenizer": split.engine.name,
        "count": len(split),
        "tokens": [record(token, has_ids=split.engine.has_ids) for token in split],
        "dropped": split.dropped.tolist(),
    }
    return json.dumps(fields | more_fields) + "\n"
