"""Splitting and summarizing as one call, in a form that a worker process can run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import Spans
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.summary import Summary, summarize


@dataclass(frozen=True)
class Recipe:
    """How another process gets the same engine."""

    key: str
    build: Callable[[], Engine] = field(compare=False)


@lru_cache(maxsize=2)
def engine_for(recipe: Recipe) -> Engine:
    """In a worker, which keeps the last two."""
    return recipe.build()


def measure(recipe: Recipe, text: str, options: Options) -> tuple[Spans, Summary]:
    split = split_text(engine_for(recipe), text, options)
    return split.spans, summarize(split)
