"""From a text to its tokens as someone types: on the spot, in a thread or in a worker, by size."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.recipe import measure
from tokviz.tokenizers.spans import NO_TOKENS
from tokviz.tokenizers.split import Edit, Options, Split
from tokviz.tokenizers.summary import Summary, summarize

# Up to this many bytes, handing the work to a thread takes longer than doing it.
INLINE_BYTES = 2_500
_THREAD_BYTES = 250_000
# Lossless engines are five times as fast and release the GIL, and a worker takes 0.7 s to start.
_LOSSLESS_THREAD_BYTES = 1_500_000
_PLAIN = Options()
_T = TypeVar("_T")


async def for_keystroke(
    function: Callable[..., _T], *arguments: object, size: int | None = None
) -> _T:
    """Do work that a key waits for, outside the queue of jobs. `size` is its input's bytes."""
    if size is not None and size <= INLINE_BYTES:
        return function(*arguments)
    return await asyncio.to_thread(function, *arguments)


async def split_typed(
    session: Session,
    tokenizer: LoadedTokenizer,
    text: str,
    options: Options = _PLAIN,
    earlier: Split | None = None,
) -> tuple[Split, Summary]:
    """With an `earlier` split of the same editor's text, only what changed is encoded."""
    engine = tokenizer.engine
    if earlier is None or earlier.engine is not engine or earlier.options != options:
        earlier = Split(engine, "", b"", NO_TOKENS, options)
    edit = Edit.between(earlier, text)
    # Other engines decode all of the text to check the round trip, however small the edit.
    work = len(edit.stretch) if engine.lossless else len(edit.data)
    is_known_to_be_fast = engine.lossless or engine.separable
    is_modest = len(edit.data) <= _THREAD_BYTES
    if work <= INLINE_BYTES and is_modest and is_known_to_be_fast:
        return _apply(edit)
    if is_modest or (engine.lossless and work <= _LOSSLESS_THREAD_BYTES):
        return await asyncio.to_thread(_apply, edit)
    spans, summary = await session.run(measure, tokenizer.recipe, edit.text, options)
    return Split(engine, edit.text, edit.data, spans, options), summary


def _apply(edit: Edit) -> tuple[Split, Summary]:
    split = edit.apply()
    return split, summarize(split)
