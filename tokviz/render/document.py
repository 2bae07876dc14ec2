"""A split as HTML that needs nothing else: no script, no server, no font."""

from html import escape

from tokviz._limits import MAX_HTML_TOKENS
from tokviz._paths import read_asset
from tokviz._wording import plural, rounded
from tokviz.errors import InputError
from tokviz.render.blocks import open_view
from tokviz.render.legend import legend_html, look_keys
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
    if not summary.round_trip.lossless:
        lines.append(f"The round trip is lossy: {'; '.join(summary.round_trip.changes)}.")
    return lines


def view_html(split: Split, name: str, *, reveal: bool, limit: int | None = None) -> str:
    view = open_view(split, name, reveal=reveal, titles=True)
    parts = []
    for block in view.blocks_from(0):
        if limit is not None and block.start >= limit:
            parts.append(f'<p class="tv-remark">The first {block.start:,} bytes are shown.</p>')
            break
        parts.append(f'<div class="tv-block">{"".join(view.parts(block))}</div>')
    look = "tv-text" if name == "text" else f"tv-chips tv-{name}"
    return f'<div class="{look}">{"".join(parts)}</div>'


def _figure(split: Split, summary: Summary, legend: str, body: str) -> str:
    notes = "".join(f'<p class="tv-remark">{escape(line)}</p>' for line in remarks(summary))
    return (
        f'<style>{read_asset("shared/tokens.css")}</style><div class="tv tv-static">'
        f"<p><strong>{escape(split.engine.name)}</strong> · {headline(summary)}</p>{notes}"
        f'<p class="tv-legend">{legend}</p>{body}</div>'
    )


def notebook_html(split: Split, summary: Summary) -> str:
    body = view_html(split, "text", reveal=False, limit=_NOTEBOOK_BYTES)
    return _figure(split, summary, look_keys(split), body)


def page_html(split: Split, summary: Summary, *, reveal: bool = False) -> str:
    check_page_size(len(split), "CSV or JSON")
    body = view_html(split, "text", reveal=reveal) + "".join(
        f"<h2>{title}</h2>{view_html(split, name, reveal=reveal)}"
        for name, title in (("pieces", "Pieces"), ("ids", "Ids"))
    )
    title = f"{plural(len(split), 'token')} under {split.engine.name}"
    return standalone_page(title, _figure(split, summary, legend_html(split), body))


def standalone_page(title: str, body: str, width: str = "60rem") -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="color-scheme" content="light dark"><title>{escape(title)}</title></head>'
        f'<body style="max-width:{width};margin:2rem auto;padding:0 1rem;font-family:system-ui">'
        f"{body}</body></html>"
    )


def check_page_size(tokens: int, instead: str) -> None:
    if tokens > MAX_HTML_TOKENS:
        raise InputError(
            f"An HTML page holds up to {MAX_HTML_TOKENS:,} tokens, and this text has "
            f"{tokens:,}. Use {instead}."
        )
