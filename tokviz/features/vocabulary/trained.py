"""A tokenizer trained on a domain, beside stock ones."""

from collections.abc import Sequence
from html import escape

from tokviz._wording import megabytes, percent, plural, rounded
from tokviz.features.vocabulary.domain import Domain
from tokviz.features.vocabulary.judging import Gain, Score
from tokviz.features.vocabulary.phrases import pieces_html, size_caveats
from tokviz.render.panel import Panel
from tokviz.render.tables import Cell, Markup, Records, Shown, table_html

_LISTED_GAINS = 30
# With more unknown tokens than this, a short sequence is no achievement.
_TOLERABLE_UNKNOWN = 0.01


def _against(tokens: int, before: int) -> str:
    if tokens == before:
        return "as many tokens as"
    change = percent(abs(tokens - before) / max(1, before))
    return f"{change} {'fewer' if tokens < before else 'more'} tokens than"


def score_records(domain: Domain, scores: Sequence[Score]) -> Records:
    words, size = len(domain.held_out.split()), len(domain.held_out.encode())
    rows = [
        [
            s.title,
            s.entries,
            s.tokens,
            s.tokens / words,
            size / max(1, s.tokens),
            s.unknown / max(1, s.tokens),
        ]
        for s in scores
    ]
    fields = (
        "tokenizer",
        "vocabulary",
        "tokens",
        "tokens_per_word",
        "bytes_per_token",
        "unknown_share",
    )
    return Records("Scores", fields, rows)


def trained_panel(
    domain: Domain, algorithm: str, asked: int, scores: Sequence[Score], gains: Sequence[Gain]
) -> Panel:
    """The user's tokenizer is the first of `scores`, and the one to beat is the second."""
    own, stock = scores[:2]
    words, size = len(domain.held_out.split()), len(domain.held_out.encode())
    rows: list[list[Cell]] = [
        [
            Shown(s.title + " *" * (not s.keeps_spaces), "tv-chosen" * (s is own)),
            f"{s.entries:,}" if s.entries else "none",
            f"{s.tokens:,}",
            rounded(s.tokens / words, 2),
            rounded(size / max(1, s.tokens), 2),
            Shown(percent(s.unknown / max(1, s.tokens)), "tv-flagged" * bool(s.unknown)),
        ]
        for s in scores
    ]
    headings = {
        "Tokenizer": "",
        "Entries": "The size of its vocabulary",
        "Tokens": "In the held-out part",
        "Tokens per word": "Words are runs of anything but whitespace",
        "Bytes per token": "Of UTF-8",
        "Unknown": "The share of its tokens that stand for text it cannot spell",
    }
    html = table_html(headings, rows)
    if not all(each.keeps_spaces for each in scores):
        html += (
            '<p class="tv-basis">* It drops whitespace, line ends included, which saves it '
            "tokens.</p>"
        )
    caveats = [*size_caveats(own.entries or 0, asked), *domain.notes]
    if algorithm == "Unigram" and (own.entries or 0) < asked:
        caveats[0] += " This trainer needs many different words: it starts from what they share."
    caveats += [
        f"{each.title} cannot spell some of the text, so its count is too low to compare."
        for each in (own, stock)
        if each.unknown > _TOLERABLE_UNKNOWN * each.tokens
    ]
    return Panel(
        (
            f"With {own.entries:,} entries, your {algorithm} takes "
            f"{_against(own.tokens, stock.tokens)} {stock.title}"
        ),
        f"Trained on {_amount(domain.training_bytes)} of {domain.title}, and judged on "
        f"{_amount(size)} that it never saw.",
        html=html + _gains_html(gains, stock.title),
        caveats=caveats,
    )


def _amount(size: int) -> str:
    return (
        plural(size, "byte")
        if size < 500
        else f"{size / 1_000:.0f} KB"
        if size < 999_000
        else megabytes(size)
    )


def _gains_html(gains: Sequence[Gain], stock: str) -> str:
    if not gains:
        return f'<p class="tv-basis">No word takes fewer tokens than under {escape(stock)}.</p>'
    rows: list[list[Cell]] = [
        [
            Markup(pieces_html(gain.after)),
            Markup(pieces_html(gain.before)),
            f"{gain.uses:,}",
            f"{gain.saved:,}",
        ]
        for gain in gains[:_LISTED_GAINS]
    ]
    headings = {
        "Words that gained most": "As your tokenizer cuts them, after a space",
        f"Under {stock}": "",
        "Uses": "After a space, in the held-out part",
        "Tokens saved": "",
    }
    return f'<div class="tv-words">{table_html(headings, rows)}</div>'
