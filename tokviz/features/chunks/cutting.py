"""From a text to chunks that fit, and to the pieces that "4 characters a token" would make.

The whole text's tokens only suggest a cut: each chunk is encoded alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tokviz._limits import MAX_CHUNKED_TOKENS, MAX_CHUNKS
from tokviz._paths import read_toml
from tokviz._wording import plural
from tokviz.errors import InputError, brief
from tokviz.features.chunks.boundaries import Boundaries, Unit
from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.spans import Integers, char_offsets
from tokviz.tokenizers.split import Options, Split, split_text

# Alone, a piece of text can take a few tokens fewer than it does in its place.
_SLACK_TOKENS = 4
_SCRAP_SHARE = 0.25
EXAMPLES: list[dict[str, str]] = read_toml("chunks/examples.toml")["document"]
CHARACTERS_A_TOKEN = 4
_BATCH_CHARS = 200_000


@dataclass(frozen=True)
class Plan:
    size: int
    overlap: int = 0
    unit: Unit = "tokens"

    def __post_init__(self) -> None:
        if self.size < 1:
            raise InputError("The size must be at least 1 token.")
        if self.overlap < 0:
            raise InputError("The overlap cannot be negative.")
        if self.overlap >= self.size:
            raise InputError(
                f"The overlap ({self.overlap:,}) must be below the size ({self.size:,}), "
                "or no chunk would hold anything new."
            )


class Chunk(NamedTuple):
    start: int
    end: int
    """In UTF-8 bytes."""
    tokens: int
    """Of the chunk encoded alone, with the model's special tokens."""


def special_count(engine: Engine) -> int:
    return len(engine.opening_ids) + len(engine.closing_ids)


def chunk_text(engine: Engine, text: str, plan: Plan) -> tuple[Split, list[Chunk]]:
    if engine.repeats_at:
        raise InputError(
            f"{engine.name}'s template repeats the text, so it cannot size chunks. Choose another."
        )
    added = special_count(engine)
    if plan.size <= added:
        raise InputError(
            f"A size of {plan.size} is too small: {engine.name} adds "
            f"{plural(added, 'special token')} to each chunk. Use {added + 1} or more."
        )
    split = split_text(engine, text, Options())
    room = plan.size - added
    overlap = min(plan.overlap, room - 1)
    _check_amount(max(0, len(split) - room) // (room - overlap), room)
    offsets = char_offsets(split.data)
    cutter = _Cutter(split, offsets, room, overlap, plan.unit)
    chunks = []
    for start, end, tokens in cutter.cuts():
        chunks.append(Chunk(int(offsets[start]), int(offsets[end]), tokens + added))
        _check_amount(len(chunks), 0)
    return split, chunks


def _check_amount(chunks: int, room: int) -> None:
    if chunks > MAX_CHUNKS or chunks * room > MAX_CHUNKED_TOKENS:
        raise InputError(
            f"That would make over {MAX_CHUNKS:,} chunks or {MAX_CHUNKED_TOKENS:,} tokens in all. "
            "Use a larger size or a smaller overlap."
        )


class _Cutter:
    """Positions are in characters, and counts leave out the special tokens."""

    def __init__(
        self, split: Split, offsets: Integers, room: int, overlap: int, unit: Unit
    ) -> None:
        self._engine, self._text = split.engine, split.text
        self._room, self._overlap, self._unit = room, overlap, unit
        # A token that begins inside a character goes with that character.
        self._starts = offsets.searchsorted(split.spans.starts, "right") - 1
        self._boundaries = Boundaries(split.text, self._starts)

    def cuts(self) -> Iterator[tuple[int, int, int]]:
        start, covered = -1, 0
        while covered < len(self._text):
            start, covered, tokens = self._next(start + 1, covered)
            yield start, covered, tokens

    def _count(self, start: int, end: int) -> int:
        with splitting_errors(self._engine):
            return int(self._engine.encode_many([self._text[start:end]])[1][0])

    def _position(self, origin: int, tokens: int) -> int:
        """About where the text is so many tokens after `origin`, or before it."""
        index = max(0, int(self._starts.searchsorted(origin)) + tokens)
        return int(self._starts[index]) if index < len(self._starts) else len(self._text)

    def _next(self, earliest: int, covered: int) -> tuple[int, int, int]:
        """A chunk that reaches past `covered`. A whole unit comes before a full overlap."""
        start = self._overlap_start(earliest, covered, self._overlap)
        scrap = None
        for level in self._boundaries.levels(self._unit):
            if found := self._furthest(start, covered, level):
                # Such as a heading: it stays with a unit that must be cut anyway.
                is_scrap = found[1] < self._room * _SCRAP_SHARE and found[0] < len(self._text)
                if not is_scrap or self._next_unit(found[0], level):
                    return start, *found
                scrap = scrap or (start, *found)
                continue
            if (end := self._next_unit(covered, level)) is None:
                continue
            if (alone := self._count(covered, end)) <= self._room:
                spare = min(self._overlap, self._room - alone)
                later = self._overlap_start(earliest, covered, spare)
                tokens = self._count(later, end)
                return (later, end, tokens) if tokens <= self._room else (covered, end, alone)
        return scrap or (covered, *self._within_a_grapheme(covered))

    def _next_unit(self, start: int, level: Integers) -> int | None:
        """Its end, if it has a chance to fit."""
        end = int(level[level.searchsorted(start, "right")])
        return end if end <= self._position(start, self._room + _SLACK_TOKENS) else None

    def _furthest(self, start: int, covered: int, level: Integers) -> tuple[int, int] | None:
        first = int(level.searchsorted(covered, "right"))
        index = int(level.searchsorted(self._position(start, self._room), "right")) - 1
        step = 1
        while index >= first:
            end = int(level[index])
            if (tokens := self._count(start, end)) <= self._room:
                return end, tokens
            index = max(first, index - step) if index > first else -1
            step *= 2
        return None

    def _overlap_start(self, earliest: int, covered: int, most: int) -> int:
        """As far back as `most` tokens allow: by whole sentences if asked, and if one fits."""
        if not most or earliest >= covered:
            return covered
        furthest = self._position(covered, -most)
        if furthest < earliest and self._unit != "tokens":  # It would repeat a whole chunk.
            return covered
        furthest = max(furthest, earliest)
        for level in self._boundaries.levels("tokens" if self._unit == "tokens" else "sentences"):
            index, step = int(level.searchsorted(furthest)), 1
            while index < len(level) and (start := int(level[index])) < covered:
                if self._count(start, covered) <= most:
                    says_something = any(map(str.isalnum, self._text[start:covered]))
                    return start if says_something or self._unit == "tokens" else covered
                index, step = index + step, 2 * step
        return covered

    def _within_a_grapheme(self, start: int) -> tuple[int, int]:
        graphemes = self._boundaries.graphemes
        edge = int(graphemes[graphemes.searchsorted(start, "right")])
        if edge - start <= 8 * self._room and (tokens := self._count(start, edge)) <= self._room:
            return edge, tokens
        reach = min(edge, max(start + 1, self._position(start, self._room)))
        if found := self._furthest(start, start, np.arange(start + 1, reach + 1)):
            return found
        if (tokens := self._count(start, start + 1)) <= self._room:
            return start + 1, tokens
        added, char = special_count(self._engine), self._text[start]
        shown = f"“{brief(char)}” (U+{ord(char):04X})"
        with_added = f", with {plural(added, 'special token')}" if added else ""
        raise InputError(
            f"A size of {self._room + added:,} is too small for one character: {shown} alone takes "
            f"{tokens + added} tokens under {self._engine.name}{with_added}. Use a larger size."
        )


@dataclass(frozen=True)
class Trial:
    title: str
    characters: int
    tokens: int

    def filled(self, size: int, added: int) -> float:
        """The share of the budget that `4 × size` characters of such text take."""
        return (CHARACTERS_A_TOKEN * size * self.tokens / self.characters + added) / size


def sample_trials(engine: Engine) -> list[Trial]:
    texts = [sample["text"] for sample in EXAMPLES]
    counts = engine.encode_many(texts)[1].tolist()
    return [Trial(s["title"], len(s["text"]), n) for s, n in zip(EXAMPLES, counts, strict=True)]


def piece_counts(engine: Engine, text: str, size: int) -> list[int]:
    """The real size of each piece, when the text is cut every `4 × size` characters."""
    width = CHARACTERS_A_TOKEN * size
    stride = width * max(1, _BATCH_CHARS // width)
    counts: list[int] = []
    for first in range(0, len(text), stride):
        pieces = [
            text[at : at + width] for at in range(first, min(first + stride, len(text)), width)
        ]
        with splitting_errors(engine):
            counts += (engine.encode_many(pieces)[1] + special_count(engine)).tolist()
    return counts
