"""From sentences and a tokenizer to each sentence's tokens, fragments and lost characters.

FLORES-200's tallies are read from assets/languages/flores, which `make figures` writes.
"""

import asyncio
import csv
import json
import lzma
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from tokviz._paths import ASSETS, read_asset
from tokviz.runtime.jobs import JobRunner
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.recipe import Recipe, engine_for
from tokviz.tokenizers.spans import SHARED, UNKNOWN, Integers, Mask
from tokviz.tokenizers.split import Options, Split, split_text
from tokviz.tokenizers.summary import unknown_characters
from tokviz.translations.parallel import Parallel, portions, unpack
from tokviz.translations.registry import known

# Khmer and other scripts separate words with this character, so it counts as a space.
_ZERO_WIDTH_SPACE = 0x200B
_UNSEEN, _KEPT, _REMOVED, _REWRITTEN = range(4)
_WHOLE, _FRAGMENT = 1, 2
_PORTION_BYTES = 400_000
# The shipped counts are not text, so LZMA is told to look for no alignment.
_COMPRESSION = {"id": lzma.FILTER_LZMA2, "lc": 4, "lp": 0, "pb": 0, "dict_size": 1 << 20}


class Totals(NamedTuple):
    tokens: int
    fragments: int
    lost: int
    visible: int
    """Code points other than whitespace."""
    characters: int
    bytes: int
    words: int


@dataclass(frozen=True)
class Tally:
    """One language under one tokenizer, a sentence to a column."""

    tokens: Integers
    present: Mask
    details: Integers
    """A row for each other field of `Totals`. Where no sentence is missing, it may be summed."""

    @cached_property
    def is_complete(self) -> bool:
        return bool(self.present.all())

    def totals(self, rows: Mask | None = None) -> Totals:
        return self._whole if rows is None else self._summed(rows)

    @cached_property
    def _whole(self) -> Totals:
        return self._summed(slice(None))

    def _summed(self, rows: Mask | slice) -> Totals:
        return Totals(int(self.tokens[rows].sum()), *self.details[:, rows].sum(axis=1).tolist())


def _concatenated(parts: Sequence[Tally]) -> Tally:
    return Tally(
        np.concatenate([part.tokens for part in parts]),
        np.concatenate([part.present for part in parts]),
        np.hstack([part.details for part in parts]),
    )


def tally(engine: Engine, sentences: Sequence[str]) -> Tally:
    with splitting_errors(engine):
        ids, tokens = engine.encode_many(sentences)
    codes = np.frombuffer("".join(sentences).encode("utf-32-le"), np.uint32)
    characters = np.array([*map(len, sentences)], int)
    visible = _is_visible().take(codes)
    firsts = np.cumsum(characters) - characters
    opens_word = visible.copy()
    opens_word[1:] &= ~visible[:-1]
    opens_word[firsts[characters > 0]] = visible[firsts[characters > 0]]

    fragments = _sums(_probe(engine).fragments(ids), tokens)
    lost = np.zeros(len(codes), bool)
    if not engine.lossless and not engine.has_open_vocabulary:
        fates = _probe(engine).fates(codes)
        lost = fates == _REMOVED
        # Spans cost five times what ids do, so only the sentences that need them get them.
        unclear = _sums(fates == _REWRITTEN, characters) + _sums(ids == engine.unknown_id, tokens)
        for row in np.flatnonzero(unclear).tolist():
            split = split_text(engine, sentences[row], Options())
            lost[firsts[row] : firsts[row] + characters[row]] |= unknown_characters(split)
            fragments[row] = _fragments_in(split)

    details = [
        fragments,
        _sums(lost & visible, characters),
        _sums(visible, characters),
        characters,
        [len(sentence.encode()) for sentence in sentences],
        _sums(opens_word, characters),
    ]
    return Tally(tokens.astype(np.int32), characters > 0, np.array(details, np.int32))


def _sums(marks: Mask, lengths: Integers) -> Integers:
    """How many are marked in each of the consecutive runs of these lengths."""
    return np.diff(np.searchsorted(np.flatnonzero(marks), np.cumsum(lengths)), prepend=0)


def _fragments_in(split: Split) -> int:
    spans = split.spans
    is_inside = (np.frombuffer(split.data + b"\0", np.uint8) & 0xC0) == 0x80
    shares = (spans.flags & SHARED) != 0
    shares[:-1] |= shares[1:]
    partial = shares | is_inside[spans.starts] | is_inside[spans.ends]
    return int(np.count_nonzero(partial & ((spans.flags & UNKNOWN) == 0)))


@cache
def _is_visible() -> Mask:
    visible = np.ones(sys.maxunicode + 1, bool)
    visible[[code for code in range(0x3001) if chr(code).isspace()] + [_ZERO_WIDTH_SPACE]] = False
    return visible


class _Probe:
    """What an engine does with each id and each character, found out once for those that occur."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._fates = np.zeros(sys.maxunicode + 1, np.uint8)
        self._shapes: Integers = np.zeros(1, np.uint8)

    def fragments(self, ids: Integers) -> Mask:
        """Whether each token's bytes are less than whole characters."""
        if self._engine.has_open_vocabulary:
            return np.zeros(len(ids), bool)
        if (lacking := int(ids.max(initial=0)) + 1 - len(self._shapes)) > 0:
            self._shapes = np.pad(self._shapes, (0, lacking))
        shapes = self._shapes
        for new in np.unique_values(ids[shapes.take(ids) == _UNSEEN]).tolist():
            shapes[new] = _FRAGMENT if _decoded(self._engine.surface(new)) is None else _WHOLE
        is_fragment: Mask = shapes.take(ids) == _FRAGMENT
        return is_fragment

    def fates(self, codes: Integers) -> Integers:
        """Each character is encoded alone, to see what comes out."""
        new = np.unique_values(codes[self._fates.take(codes) == _UNSEEN])
        chars = [chr(code) for code in new.tolist()]
        with splitting_errors(self._engine):
            ids, counts = self._engine.encode_many(chars)
        runs = np.split(ids, np.cumsum(counts)[:-1])
        self._fates[new] = [
            self._fate(c, run.tolist()) for c, run in zip(chars, runs, strict=False)
        ]
        return self._fates.take(codes)

    def _fate(self, char: str, ids: list[int]) -> int:
        if self._engine.unknown_id in ids:  # It may be known among other letters: the spans say.
            return _KEPT
        pieces = [piece for i in ids if (piece := self._engine.surface(i).strip(b" "))]
        result = _decoded(b"".join(pieces))
        if not result or result.isspace() or _marks(result) < _marks(char):
            return _REMOVED
        # A reconstruction's pieces are whole characters or their bytes, whatever it rewrites.
        is_rewritten = len(pieces) > 1 and result != char and self._engine.has_ids
        return _REWRITTEN if is_rewritten else _KEPT


_probe = lru_cache(maxsize=4)(_Probe)


def _decoded(raw: bytes) -> str | None:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return None


def _marks(text: str) -> int:
    """Decomposed, so that an accent counts whether or not it has a code point of its own."""
    return sum(unicodedata.category(c)[0] == "M" for c in unicodedata.normalize("NFKD", text))


class Measurement:
    """It tallies a whole text in portions. After a cancelled run, the next does only the rest."""

    def __init__(self, text: Parallel, codes: Sequence[str] | None = None) -> None:
        self._columns = {code: text.columns[code] for code in codes or text.columns}
        self._portions = {
            code: list(portions(column, _PORTION_BYTES)) for code, column in self._columns.items()
        }
        self._done: dict[tuple[str, int], Tally] = {}
        self._size = sum(map(len, self._columns.values()))
        self._running = asyncio.Lock()
        self.share_done = 0.0

    async def run(self, jobs: JobRunner, tokenizer: LoadedTokenizer | Recipe) -> dict[str, Tally]:
        # Only a loaded tokenizer of the catalogue may run in the server's own process.
        size = self._size if isinstance(tokenizer, LoadedTokenizer) and tokenizer.entry else None
        waiting = ((code, part) for code, parts in self._portions.items() for part in parts)

        async def keep_one_worker_busy() -> None:
            # Each portion is a job, so that other people's jobs get their turn in between.
            for code, part in waiting:
                if (code, part.start) not in self._done:
                    portion = self._columns[code][part]
                    counted = await jobs.run(_tally_packed, tokenizer, portion, size=size)
                    self._done[code, part.start] = counted
                    self.share_done += len(portion) / max(1, self._size)

        async with self._running:
            tasks = [asyncio.create_task(keep_one_worker_busy()) for _ in range(jobs.workers)]
            try:
                await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
        return {
            code: _concatenated([self._done[code, part.start] for part in parts])
            for code, parts in self._portions.items()
        }


def _tally_packed(tokenizer: LoadedTokenizer | Recipe, portion: bytes) -> Tally:
    engine = engine_for(tokenizer) if isinstance(tokenizer, Recipe) else tokenizer.engine
    return tally(engine, unpack(portion))


@cache
def provenance() -> dict[str, Any]:
    record: dict[str, Any] = json.loads(read_asset("languages/flores/provenance.json"))
    return record


def shipped_tokenizers() -> list[str]:
    return list(provenance()["tokenizers"])


@cache
def _shipped_totals() -> dict[tuple[str, str], list[int]]:
    rows = csv.DictReader(read_asset("languages/flores/totals.csv").splitlines())
    return {(r["tokenizer"], r["language"]): [int(r[f]) for f in Totals._fields[1:]] for r in rows}


@cache
def shipped_tallies(tokenizer: str) -> dict[str, Tally]:
    name = provenance()["tokenizers"][tokenizer]["counts"]
    raw = lzma.decompress((ASSETS / "languages" / "flores" / name).read_bytes())
    low, high = np.frombuffer(raw, np.uint8).reshape(2, len(known()), -1)
    counts = (high.astype(np.uint16) << 8) | low
    present = np.ones(counts.shape[1], bool)
    return {
        code: Tally(tokens, present, np.array([_shipped_totals()[tokenizer, code]]).T)
        for code, tokens in zip(known(), counts, strict=True)
    }


def packed_counts(counts: Integers) -> bytes:
    """Tokens in each sentence of each language: all the low bytes, then all the high ones."""
    planes = np.stack([counts & 0xFF, counts >> 8]).astype(np.uint8)
    return lzma.compress(planes.tobytes(), filters=[_COMPRESSION])
