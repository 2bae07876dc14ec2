"""The Chunks page: from a document and a budget to its chunks, their sizes and their download."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tokviz.errors import EmptyError
from tokviz.features.chunks import view
from tokviz.features.chunks.cutting import (
    EXAMPLES,
    Chunk,
    Plan,
    Trial,
    chunk_text,
    piece_counts,
    sample_trials,
    special_count,
)
from tokviz.features.chunks.options import Options
from tokviz.render.panel import Panel
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.engine import caveats_of

_LINES_A_WRITE = 200


class _Cut(NamedTuple):
    chunks: list[Chunk]
    panel: Panel
    rule_html: str


class _LastCut:
    """It is kept so that turning a page of the chunks cuts nothing again."""

    key: tuple[str, Plan, str] | None = None
    cut: _Cut


def _cut(tokenizer: LoadedTokenizer, text: str, plan: Plan) -> _Cut:
    engine, most = tokenizer.engine, tokenizer.entry and tokenizer.entry.window
    split, chunks = chunk_text(engine, text, plan)
    added, own = special_count(engine), Trial("This text", len(text), len(split))
    panel = view.sizes_panel(chunks, plan, len(split), added)
    if most and plan.size > most:
        too_long = f"{tokenizer.title} itself reads {most} tokens at most, and drops the rest."
        panel = replace(panel, caveats=[too_long, *panel.caveats])
    panel = replace(panel, caveats=[*panel.caveats, *caveats_of([engine])])
    pieces = piece_counts(engine, text, plan.size)
    return _Cut(chunks, panel, view.rule_html(own, pieces, sample_trials(engine), plan.size, added))


async def _current_cut(options: Options, session: Session) -> _Cut:
    tokenizer, plan, text = await session.tokenizer(options.tokenizer), options.plan(), options.text
    if not text:
        raise EmptyError("There is no document yet. Paste one, or upload a file.")
    last, key = session.memory(_LastCut), (tokenizer.recipe.key, plan, text)
    if last.key != key:
        with_overlaps = len(text) * plan.size // (plan.size - plan.overlap)
        last.cut = await session.run(_cut, tokenizer, text, plan, size=with_overlaps)
        last.key = key
    return last.cut


async def answer(options: Options, session: Session) -> Reply:
    chunks, panel, rule_html = await _current_cut(options, session)
    shown, previous = view.page_of(chunks, options.first)
    return Reply(
        panel,
        rule=rule_html,
        chunked=view.chunked_text_html(options.text.encode(), chunks, shown),
        paging={
            "first": shown.start,
            "stop": shown.stop,
            "total": len(chunks),
            "previous": previous,
        },
    )


async def as_json_lines(options: Options, session: Session) -> Iterable[str]:
    cut = await _current_cut(options, session)
    lines = view.chunk_lines(options.text.encode(), cut.chunks)
    return iter(lambda: "".join(islice(lines, _LINES_A_WRITE)), "")


page = Page(
    "chunks",
    label="Chunks",
    title="How does a document fit a token budget?",
    options=Options,
    answer=answer,
    exports={"jsonl": as_json_lines},
    data=lambda: {"examples": EXAMPLES},
    stock_texts=lambda: [example["text"] for example in EXAMPLES],
)
