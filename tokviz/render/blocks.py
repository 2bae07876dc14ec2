"""Cut a view into blocks, so that only those on screen are drawn, and only changed ones again.

The text view is measured in bytes and the others in tokens. A block is a line of the text, or a
part of a very long one. It is found from a position alone, without a pass over the whole text.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from tokviz.render import markup
from tokviz.render.cells import glyph_edges
from tokviz.tokenizers.split import Split

ViewName = Literal["text", "pieces", "ids", "bytes", "table"]
VIEWS = get_args(ViewName)

_WHOLE_LINE_BYTES = 4096
_PART_BYTES = 2048
_LOOK_BACK_BYTES = 256
_PART_TOKENS = 240
_TABLE_ROWS = 8
_ID_COLUMNS = 10  # As in the grid of tokens.css.
_CHIP_COLUMNS = 7


@dataclass(frozen=True)
class View(ABC):
    split: Split
    name: str
    reveal: bool = False
    titles: bool = False

    @property
    @abstractmethod
    def length(self) -> int: ...

    @abstractmethod
    def block_at(self, position: int) -> range: ...

    @abstractmethod
    def position_of(self, token: int) -> int: ...

    @abstractmethod
    def parts(self, block: range) -> list[str]: ...

    @abstractmethod
    def rows(self, block: range, columns: int) -> int:
        """About how many rows it takes. The browser asks for more if this falls short."""

    @abstractmethod
    def _extent(self, block: range) -> tuple[range, int, int]:
        """A block's tokens, and its first and last byte."""

    def fingerprint(self, block: range) -> str:
        """Equal for two blocks with the same HTML, and far cheaper than making it."""
        tokens, start, end = self._extent(block)
        spans, window = self.split.spans, slice(tokens.start, tokens.stop)
        origin = 0 if self.name == "table" else start
        columns = (spans.starts[window] - origin, spans.ends[window] - origin)
        content = [c.tobytes() for c in (spans.ids[window], spans.flags[window], *columns)]
        setting = (id(self.split.engine), self.name, self.reveal, tokens.start)
        return format(hash((*setting, self.split.data[start:end], *content)), "x")

    def blocks_from(self, position: int) -> Iterator[range]:
        if not self.length and len(self.split):  # Special tokens around an empty text.
            yield range(0)
        while position < self.length:
            block = self.block_at(position)
            yield block
            position = block.stop

    def window(self, at: int, above: int, below: int, columns: int) -> list[range]:
        """The block at a position, with about so many rows above and below it."""
        following = self.blocks_from(max(0, min(at, self.length - 1)))
        found = [block] if (block := next(following, None)) is not None else []
        while above > 0 and found and found[0].start > 0:
            found.insert(0, self.block_at(found[0].start - 1))
            above -= self.rows(found[0], columns)
        while below > 0 and (block := next(following, None)) is not None:
            found.append(block)
            below -= self.rows(block, columns)
        return found


class TextView(View):
    @property
    def length(self) -> int:
        return len(self.split.data)

    def block_at(self, position: int) -> range:
        line = _line_at(self.split.data, position)
        if len(line) <= _WHOLE_LINE_BYTES:
            return line
        part = (position - line.start) // _PART_BYTES
        if position >= self._cut(line, part + 1):
            part += 1
        return range(self._cut(line, part), self._cut(line, part + 1))

    def _cut(self, line: range, part: int) -> int:
        """Where a part of a long line begins: before a space, a token or at least a glyph."""
        data, nominal = self.split.data, line.start + part * _PART_BYTES
        if part == 0 or nominal >= line.stop:
            return min(nominal, line.stop)
        earliest = nominal - _LOOK_BACK_BYTES
        if (space := data.rfind(b" ", earliest, nominal)) >= 0:
            return space
        while data[nominal] & 0xC0 == 0x80 and nominal > earliest:
            nominal -= 1
        # The first few edges are not to be trusted: the stretch may begin inside a glyph.
        edges = glyph_edges(data[earliest:nominal], earliest)[8:-1] or [nominal]
        tokens = self.split.touching(earliest, nominal)
        starts = set(self.split.spans.starts[tokens.start : tokens.stop].tolist())
        return max(starts.intersection(edges), default=edges[-1])

    def position_of(self, token: int) -> int:
        return int(self.split.spans.starts[token])

    def parts(self, block: range) -> list[str]:
        return markup.coloured_text(
            self.split, block.start, block.stop, reveal=self.reveal, titles=self.titles
        )

    def rows(self, block: range, columns: int) -> int:
        return 1 + len(self.split.data[block.start : block.stop].decode(errors="ignore")) // columns

    def _extent(self, block: range) -> tuple[range, int, int]:
        return self.split.touching(block.start, block.stop), block.start, block.stop


class TokenView(View):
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

    def position_of(self, token: int) -> int:
        return token

    def parts(self, block: range) -> list[str]:
        return markup.TOKEN_VIEWS[self.name](self.split, block.start, block.stop)

    def rows(self, block: range, columns: int) -> int:
        if self.name == "table":
            return len(block)
        if self.name == "ids":
            return 1
        return 1 + len(block) * _CHIP_COLUMNS // columns

    def _extent(self, block: range) -> tuple[range, int, int]:
        spans = self.split.spans
        return block, int(spans.starts[block.start]), int(spans.ends[block.stop - 1])


def _line_at(data: bytes, position: int) -> range:
    position = max(position, 0)
    return range(data.rfind(b"\n", 0, position) + 1, data.find(b"\n", position) + 1 or len(data))


def open_view(split: Split, name: str, *, reveal: bool = False, titles: bool = False) -> View:
    return (TextView if name == "text" else TokenView)(split, name, reveal, titles)


def token_before(split: Split, offset: int) -> int | None:
    """The token that a caret at a byte offset has just passed."""
    return max(0, bisect_right(split.spans.starts.data, offset - 1) - 1) if len(split) else None
