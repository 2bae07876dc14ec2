"""From a text to its tokens as someone types: on the spot, in a thread or in a worker, by size."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.claude_engine import ClaudeEngine
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.recipe import measure
from tokviz.tokenizers.spans import NO_TOKENS
from tokviz.tokenizers.split import Edit, Options, Split
from tokviz.tokenizers.summary import Summary, summarize

# Up to this many bytes, handing the work to a thread takes longer than doing it.
INLINE_BYTES = 2_500
_THREAD_BYTES = 250_000
# Lossless engines are five times as fast and release the GIL, and a worker takes 0.7 s to start.
_LOSSLESS_THREAD_BYTES = 1_500_000
# ctok is Python, which holds the GIL for up to 10 ms on a kilobyte that it has not seen before.
_CTOK_INLINE_BYTES = 200
_CTOK_THREAD_BYTES = 20_000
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
    work = len(edit.stretch) if engine.lossless or not engine.has_ids else len(edit.data)
    inline_bytes, thread_bytes = _limits(engine)
    if work <= inline_bytes and len(edit.data) <= _THREAD_BYTES:
        return _apply(edit)
    if work <= thread_bytes:
        return await asyncio.to_thread(_apply, edit)
    spans, summary = await session.run(measure, tokenizer.recipe, edit.text, options)
    return Split(engine, edit.text, edit.data, spans, options), summary


def _limits(engine: Engine) -> tuple[int, int]:
    """Returns the most bytes to encode on the spot, and the most to encode in a thread."""
    if isinstance(engine, ClaudeEngine):
        return _CTOK_INLINE_BYTES, _CTOK_THREAD_BYTES
    if engine.lossless:
        return INLINE_BYTES, _LOSSLESS_THREAD_BYTES
    # Nothing is known of an outsider's speed, so even its shortest text gets a thread.
    return INLINE_BYTES if engine.separable else -1, _THREAD_BYTES


def _apply(edit: Edit) -> tuple[Split, Summary]:
    split = edit.apply()
    return split, summarize(split)
