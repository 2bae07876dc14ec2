"""From a vocabulary and its embeddings to each token's category, norm and indicator.

The method is that of Land and Bartolo (2024).
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tokviz.errors import InputError
from tokviz.files.checkpoints import Embeddings
from tokviz.files.tensors import Floats, Matrix
from tokviz.tokenizers.byte_spelling import BYTE_PIECE
from tokviz.tokenizers.engine import Engine, splitting_errors
from tokviz.tokenizers.spans import Integers, Mask

Category = Literal["ordinary", "byte", "partial", "unreachable", "special", "padding"]
CATEGORY_NAMES: dict[Category, str] = {
    "ordinary": "Ordinary",
    "byte": "Single byte",
    "partial": "Partial UTF-8",
    "unreachable": "Unreachable",
    "special": "Special",
    "padding": "Padding",
}
CATEGORIES = tuple(CATEGORY_NAMES)
ORDINARY, BYTE, PARTIAL, UNREACHABLE, SPECIAL, PADDING = range(len(CATEGORIES))

_SPARE_SLOT = re.compile(
    r"[<\[]\|?(unused|reserved[_a-z]*|special|control|pad|extra|dummy)_?\d+\|?[>\]]|madeupword\d+",
    re.IGNORECASE,
)
# This byte and all higher ones never occur in UTF-8.
_FIRST_IMPOSSIBLE_BYTE = 0xF5
# A piece that continues a word needs something in front that it does not merge with.
_LEADS = ("«", "\n", "ж", "0", "q")
_BATCH = 20_000

Measure = Literal["norm", "unused", "centroid"]
"""The L2 norm, the cosine distance to the unused rows' mean, or the distance to all rows' mean."""
Ranking = Literal["indicator", "norm", "centroid"]
NEIGHBOURS = 6
# Below this rank, the built-in models' rankings reach common words.
CANDIDATES = 50


def classify(engine: Engine, rows: int) -> tuple[Integers, dict[str, list[int]]]:
    """Each row's category, and the rows that no training text can have held, by their kind."""
    kinds = np.zeros(rows, np.uint8)
    unused: dict[str, list[int]] = {"bytes": [], "slots": [], "padding": []}
    is_byte_level, specials = "byte-level" in engine.algorithm, set(engine.specials.values())
    texts: dict[int, str] = {}
    for row in range(rows):
        piece = engine.piece(row)
        if piece is None:
            kinds[row] = PADDING
            unused["padding"].append(row)
        elif (is_spare := _SPARE_SLOT.fullmatch(piece)) or row in specials:
            kinds[row] = SPECIAL
            if is_spare:
                unused["slots"].append(row)
        elif len(raw := engine.surface(row)) == 1 and (is_byte_level or BYTE_PIECE.match(piece)):
            kinds[row] = BYTE
            if raw[0] >= _FIRST_IMPOSSIBLE_BYTE:
                unused["bytes"].append(row)
        else:
            try:
                texts[row] = raw.decode()
            except UnicodeDecodeError:
                kinds[row] = PARTIAL
    unreached = np.array(list(texts), int)
    for lead in ("", *(_LEADS if _marks_words(engine) else ())):
        led = [lead + texts[row] for row in unreached.tolist()]
        unreached = unreached[~_end_in(engine, led, unreached)]
    kinds[unreached] = UNREACHABLE
    return kinds, {kind: found for kind, found in unused.items() if found}


def _marks_words(engine: Engine) -> bool:
    """Whether a piece alone, at the start of a text, would be spelled as another."""
    ids, _ = engine.encode_many(["a"])
    is_plain = b"".join(map(engine.surface, ids.tolist())) == b"a"
    return not is_plain or "##" in engine.piece_markers or "</w>" in engine.piece_markers


def _end_in(engine: Engine, texts: list[str], wanted: Integers) -> Mask:
    found = [np.zeros(0, bool)]
    for first in range(0, len(texts), _BATCH):
        with splitting_errors(engine):
            ids, counts = engine.encode_many(texts[first : first + _BATCH])
        last = np.append(ids.astype(int), -1)[np.where(counts, np.cumsum(counts) - 1, -1)]
        found.append(last == wanted[first : first + _BATCH])
    return np.concatenate(found)


@dataclass(frozen=True)
class Survey:
    """For each measure, the lower a row's value, the more it looks untrained."""

    measures: dict[Measure, Floats]
    categories: Integers
    unused: dict[str, list[int]]
    is_tied: bool
    tensor: str
    dtype: str
    width: int

    def __len__(self) -> int:
        return len(self.categories)

    @property
    def indicator(self) -> Measure:
        """Tied rows are all trained as outputs, so their direction tells more than their length."""
        if not self.is_tied:
            return "norm"
        return "unused" if "unused" in self.measures else "centroid"

    @property
    def is_weak(self) -> bool:
        return self.indicator == "centroid"

    def measure(self, ranking: Ranking) -> Measure:
        return self.indicator if ranking == "indicator" else ranking

    def ranked(
        self, ranking: Ranking = "indicator", category: Category | None = "ordinary"
    ) -> Integers:
        """The ids of one category, or of all, with the most suspect first."""
        order = self._orders[self.measure(ranking)]
        return order[self.categories[order] == CATEGORIES.index(category)] if category else order

    def category(self, token: int) -> Category:
        return CATEGORIES[int(self.categories[token])]

    def category_counts(self) -> dict[Category, int]:
        counts = np.bincount(self.categories, minlength=len(CATEGORIES)).tolist()
        return dict(zip(CATEGORIES, counts, strict=True))

    def rank(self, token: int, ranking: Ranking = "indicator") -> int:
        """A token's place among those of its own category, counted from 1."""
        return int(np.argmax(self.ranked(ranking, self.category(token)) == token)) + 1

    @cached_property
    def _orders(self) -> dict[Measure, Integers]:
        return {name: np.argsort(each, kind="stable") for name, each in self.measures.items()}


def survey(engine: Engine, embeddings: Embeddings) -> Survey:
    matrix, tensor = embeddings.matrix, embeddings.matrix.tensor
    _check_fit(engine, tensor.rows)
    categories, unused = classify(engine, tensor.rows)
    is_token, is_unused = categories != PADDING, np.zeros(tensor.rows, bool)
    is_unused[[row for rows in unused.values() for row in rows]] = True

    norms, sums, first = [], np.zeros((2, tensor.width)), 0
    for block in matrix.blocks():
        rows = slice(first, first := first + len(block))
        norms.append(_lengths(block))
        if not np.isfinite(norms[-1]).all():
            raise InputError("Its embeddings hold values that are not numbers. Get the file again.")
        sums += np.array([is_token[rows], is_unused[rows]], np.float32) @ block
    norm, centroid = np.concatenate(norms), (sums[0] / is_token.sum()).astype(np.float32)

    distances = [_lengths(block - centroid) for block in matrix.blocks()]
    measures: dict[Measure, Floats] = {"norm": norm, "centroid": np.concatenate(distances)}
    # Unused rows that are all zeros have no direction to measure against.
    if sums[1].any():
        measures["unused"] = np.maximum(
            1 - similarities(matrix, sums[1].astype(np.float32), norm), 0
        )
    used = unused if "unused" in measures else {}
    return Survey(
        measures, categories, used, embeddings.is_tied, tensor.name, tensor.dtype, tensor.width
    )


def _check_fit(engine: Engine, rows: int) -> None:
    beyond = {token for token in engine.all_ids() if token >= rows} - set(engine.specials.values())
    if len(beyond) > rows // 100:
        raise InputError(
            f"Its tokenizer has {engine.vocab_size:,} ids and its embeddings only {rows:,} rows, "
            "so they do not belong together."
        )


def _lengths(block: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", block, block))
    return lengths


def similarities(matrix: Matrix, vector: Floats, norms: Floats) -> Floats:
    """Each row's cosine with a vector. That of a row of zeros is 0."""
    products = np.concatenate([block @ vector for block in matrix.blocks()])
    scale = norms * np.linalg.norm(vector)
    cosines: Floats = np.divide(products, scale, out=np.zeros_like(products), where=scale > 0)
    return cosines


def nearest(matrix: Matrix, norms: Floats, token: int) -> list[tuple[int, float]]:
    """The rows that point most nearly the same way, with their cosines."""
    cosines = similarities(matrix, matrix.take([token])[0], norms)
    order = np.argsort(-cosines, kind="stable")[: NEIGHBOURS + 1].tolist()
    return [(row, float(cosines[row])) for row in order if row != token][:NEIGHBOURS]
