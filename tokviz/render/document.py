"""Turns a split into HTML for a notebook or a download, which needs no script, server or font."""

from tokviz._limits import MAX_HTML_TOKENS
from tokviz._wording import plural, rounded
from tokviz.errors import InputError
from tokviz.render.blocks import View, open_view
from tokviz.render.legend import legend_html, style_legend_html
from tokviz.render.templates import fill_template
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.summary import Summary

_NOTEBOOK_BYTES = 20_000


def headline(summary: Summary) -> str:
    counts = summary.counts
    parts = [
        plural(counts.tokens, "token"),
        plural(counts.characters, "character"),
        plural(counts.bytes, "byte"),
        plural(counts.words, "word"),
    ]
    if counts.characters_per_token is not None:
        parts.append(f"{rounded(counts.characters_per_token, 2)} characters per token")
    return " · ".join(parts)


def remarks(summary: Summary) -> list[str]:
    lines = [hint.message for hint in summary.hints]
    if summary.round_trip.lossless is False:
        lines.append(f"The round trip is lossy: {'; '.join(summary.round_trip.changes)}.")
    return lines


def blocks_html(view: View, limit: int | None = None) -> str:
    """Draws a whole view, or with `limit` only the blocks that begin before that byte."""
    parts = []
    for block in view.blocks_from(0):
        if limit is not None and block.start >= limit:
            parts.append(f'<p class="tv-remark">The first {block.start:,} bytes are shown.</p>')
            break
        parts.append(f'<div class="tv-block">{"".join(view.parts(block))}</div>')
    return "".join(parts)


def view_html(split: Split, name: str, *, reveal: bool, limit: int | None = None) -> str:
    view = open_view(split, name, reveal=reveal, titles=True)
    classes = "tv-text" if name == "text" else f"tv-chips tv-{name}"
    return f'<div class="{classes}">{blocks_html(view, limit)}</div>'


def notebook_html(split: Split, summary: Summary) -> str:
    return fill_template(
        "shared/split-figure",
        **_caption(split, summary),
        in_notebook=True,
        legend_html=style_legend_html(split),
        text_html=view_html(split, "text", reveal=False, limit=_NOTEBOOK_BYTES),
    )


def page_html(split: Split, summary: Summary, *, reveal: bool = False) -> str:
    check_page_size(len(split), "CSV or JSON")
    return fill_template(
        "shared/split-document",
        **_caption(split, summary),
        title=f"{plural(len(split), 'token')} under {split.engine.name}",
        legend_html=legend_html(split),
        text_html=view_html(split, "text", reveal=reveal),
        pieces_html=view_html(split, "pieces", reveal=reveal),
        ids_html=view_html(split, "ids", reveal=reveal) if split.engine.has_ids else None,
    )


def _caption(split: Split, summary: Summary) -> dict[str, object]:
    return {
        "tokenizer": split.engine.name,
        "headline": headline(summary),
        "remarks": remarks(summary),
    }


def check_page_size(tokens: int, instead: str) -> None:
    if tokens > MAX_HTML_TOKENS:
        raise InputError(
            f"An HTML page holds up to {MAX_HTML_TOKENS:,} tokens, and this text has "
            f"{tokens:,}. Use {instead}."
        )
