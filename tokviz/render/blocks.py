"""Cuts a view of a split into blocks, so that only visible blocks that changed are drawn.

The text view is measured in bytes and the others in tokens. A block is a line of the text, or a
part of a very long one. It is found from a position alone, without a pass over the whole text.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np

from tokviz.render import markup
from tokviz.render.cells import glyph_edges
from tokviz.tokenizers.spans import Integers, Mask
from tokviz.tokenizers.split import Split

ViewName = Literal["text", "pieces", "ids", "bytes", "table"]
VIEWS = get_args(ViewName)

_PART_BYTES = 2048
_LOOK_BACK_BYTES = 256
_PART_TOKENS = 240
_TABLE_ROWS = 8
_ID_COLUMNS = 10  # This must match the grid in tokens.css.
_CHIP_COLUMNS = 7


def part_at(position: int, size: int, cut: Callable[[int], int], origin: int = 0) -> range:
    """Finds the part of something long that holds a position, without a pass over all of it.

    Parts begin every `size` from `origin`, or a little earlier, where `cut` moves that place.
    """
    nominal = position - (position - origin) % size
    following = cut(nominal + size)
    if position >= following:
        return range(following, cut(nominal + 2 * size))
    return range(cut(nominal), following)


class View(ABC):
    @property
    @abstractmethod
    def length(self) -> int: ...

    @abstractmethod
    def block_at(self, position: int) -> range: ...

    @abstractmethod
    def parts(self, block: range) -> list[str]: ...

    @abstractmethod
    def rows(self, block: range, columns: int) -> int:
        """Estimates a block's rows on screen. The browser asks for more if this falls short."""

    @abstractmethod
    def fingerprint(self, block: range) -> str:
        """Two blocks with the same HTML have the same fingerprint, which is far cheaper to make."""

    def position_of(self, target: int) -> int:
        """Converts the token, byte or line that a pane follows to a position in this view."""
        return target

    def blocks_from(self, position: int) -> Iterator[range]:
        while position < self.length:
            block = self.block_at(position)
            yield block
            position = block.stop

    def window(self, at: int, above: int, below: int, columns: int) -> list[range]:
        """Returns the block at a position, and blocks for about so many rows above and below."""
        following = self.blocks_from(max(0, min(at, self.length - 1)))
        found = [block] if (block := next(following, None)) is not None else []
        while above > 0 and found and found[0].start > 0:
            found.insert(0, self.block_at(found[0].start - 1))
            above -= self.rows(found[0], columns)
        while below > 0 and (block := next(following, None)) is not None:
            found.append(block)
            below -= self.rows(block, columns)
        return found


@dataclass(frozen=True)
class SplitView(View):
    split: Split
    name: str
    reveal: bool = False
    titles: bool = False

    @abstractmethod
    def _extent(self, block: range) -> tuple[range, range]:
        """Returns the ranges of a block's tokens and of its bytes."""

    def fingerprint(self, block: range) -> str:
        tokens, octets = self._extent(block)
        origin = octets.start if self.name == "table" else 0
        setting = (self.name, self.reveal, tokens.start, origin)
        return format(hash((*setting, content_hash(self.split, tokens, octets))), "x")

    def blocks_from(self, position: int) -> Iterator[range]:
        # An empty text may still have special tokens around it.
        if not self.length and len(self.split):
            yield range(0)
        yield from super().blocks_from(position)


class TextView(SplitView):
    @property
    def length(self) -> int:
        return len(self.split.data)

    def block_at(self, position: int) -> range:
        return block_within(self.split, _line_at(self.split.data, position), position, _PART_BYTES)

    def position_of(self, target: int) -> int:
        return int(self.split.spans.starts[target])

    def parts(self, block: range) -> list[str]:
        return markup.coloured_text(
            self.split, block.start, block.stop, reveal=self.reveal, titles=self.titles
        )

    def rows(self, block: range, columns: int) -> int:
        return 1 + len(self.split.data[block.start : block.stop].decode(errors="ignore")) // columns

    def _extent(self, block: range) -> tuple[range, range]:
        return self.split.touching(block.start, block.stop), block


class TokenView(SplitView):
    @property
    def length(self) -> int:
        return len(self.split)

    def block_at(self, position: int) -> range:
        if self.name == "table":
            tokens, size = range(self.length), _TABLE_ROWS
        else:
            tokens, size = (
                self._line_of(position),
                _ID_COLUMNS if self.name == "ids" else _PART_TOKENS,
            )
        start = position - (position - tokens.start) % size
        return range(start, min(start + size, tokens.stop))

    def _line_of(self, token: int) -> range:
        data, starts = self.split.data, self.split.spans.starts.data
        line = _line_at(data, min(starts[token], len(data) - 1))
        stop = self.length if line.stop == len(data) else bisect_left(starts, line.stop)
        return range(bisect_left(starts, line.start), stop)

    def parts(self, block: range) -> list[str]:
        return markup.TOKEN_VIEWS[self.name](self.split, block.start, block.stop)

    def rows(self, block: range, columns: int) -> int:
        if self.name == "table":
            return len(block)
        if self.name == "ids":
            return 1
        return 1 + len(block) * _CHIP_COLUMNS // columns

    def _extent(self, block: range) -> tuple[range, range]:
        spans = self.split.spans
        return block, range(spans.starts[block.start], spans.ends[block.stop - 1])


def content_hash(split: Split, tokens: range, octets: range) -> int:
    """Hashes some tokens and their text, so that the result does not depend on their position."""
    spans, window = split.spans, slice(tokens.start, tokens.stop)
    offsets = (spans.starts[window] - octets.start, spans.ends[window] - octets.start)
    columns = [c.tobytes() for c in (spans.ids[window], spans.flags[window], *offsets)]
    return hash((id(split.engine), split.data[octets.start : octets.stop], *columns))


def block_within(split: Split, line: range, position: int, part_bytes: int) -> range:
    """Returns the whole line, or only the part at `position` if the line is over two parts long."""
    if len(line) <= 2 * part_bytes:
        return line
    return part_at(position, part_bytes, partial(_cut, split, line), line.start)


def text_block_edges(split: Split) -> Integers:
    """Returns the edges of all the text view's blocks, far sooner than `blocks_from` finds them."""
    is_edge: Mask = np.concatenate(([True], np.frombuffer(split.data, np.uint8) == ord("\n")))
    is_edge[-1] = True
    lines = is_edge.nonzero()[0]
    for long in (np.diff(lines) > 2 * _PART_BYTES).nonzero()[0]:
        line = range(lines[long], lines[long + 1])
        is_edge[[_cut(split, line, nominal) for nominal in line[::_PART_BYTES]]] = True
    return is_edge.nonzero()[0]


def _cut(split: Split, line: range, nominal: int) -> int:
    """Moves a cut in a long line back to the start of a space, a token or at least a glyph."""
    if nominal == line.start or nominal >= line.stop:
        return min(nominal, line.stop)
    data, earliest = split.data, nominal - _LOOK_BACK_BYTES
    if (space := data.rfind(b" ", earliest, nominal)) >= 0:
        return space
    while data[nominal] & 0xC0 == 0x80 and nominal > earliest:
        nominal -= 1
    # The stretch may begin inside a glyph, so its first few edges are ignored.
    edges = glyph_edges(data[earliest:nominal], earliest)[8:-1] or [nominal]
    tokens = split.touching(earliest, nominal)
    starts = set(split.spans.starts[tokens.start : tokens.stop].tolist())
    return max(starts.intersection(edges), default=edges[-1])


def _line_at(data: bytes, position: int) -> range:
    position = max(position, 0)
    return range(data.rfind(b"\n", 0, position) + 1, data.find(b"\n", position) + 1 or len(data))


def open_view(split: Split, name: str, *, reveal: bool = False, titles: bool = False) -> View:
    return (TextView if name == "text" else TokenView)(split, name, reveal, titles)


def token_before(split: Split, offset: int) -> int | None:
    """Returns the token just before a caret that stands at a byte offset."""
    return max(0, bisect_right(split.spans.starts.data, offset - 1) - 1) if len(split) else None
