"""What "4 characters a token" would make of a text."""

import tomllib
from dataclasses import dataclass
from functools import cache

from tokviz._paths import read_asset
from tokviz.features.chunks.cutting import special_count
from tokviz.tokenizers.engine import Engine, splitting_errors

CHARACTERS_A_TOKEN = 4
_BATCH_CHARS = 200_000


@dataclass(frozen=True)
class Trial:
    title: str
    characters: int
    tokens: int

    def filled(self, size: int, added: int) -> float:
        """The share of the budget that `4 × size` characters of such text take."""
        return (CHARACTERS_A_TOKEN * size * self.tokens / self.characters + added) / size


@cache
def examples() -> list[dict[str, str]]:
    return list(tomllib.loads(read_asset("chunks/examples.toml"))["document"])


def sample_trials(engine: Engine) -> list[Trial]:
    texts = [sample["text"] for sample in examples()]
    counts = engine.encode_many(texts)[1].tolist()
    return [Trial(s["title"], len(s["text"]), n) for s, n in zip(examples(), counts, strict=True)]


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
