"""From the counts of trained tokenizers to the panels and CSV rows of Train and Language mix."""

from collections.abc import Sequence
from html import escape

from tokviz._wording import (
    megabytes,
    more_or_fewer,
    percent,
    plural,
    rounded,
    signed_percent,
    times,
)
from tokviz.features.vocabulary.domain import Domain
from tokviz.features.vocabulary.trainers import Bitext, Gain, Mix, Pieces, Score
from tokviz.render import charts
from tokviz.render.cells import COLOURS, to_text
from tokviz.render.markup import line_html
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Cell, Markup, Records, Shown, Value, table_html

_LISTED_GAINS = 30
_SCORE_FIELDS = "tokenizer vocabulary tokens tokens_per_word bytes_per_token unknown_share"
# With more unknown tokens than this, a short sequence is no achievement.
_TOLERABLE_UNKNOWN = 0.01


def pieces_html(pieces: Pieces) -> str:
    chips = "".join(
        f'<span class="tv-t tv-c{n % COLOURS}">{line_html(to_text(piece), reveal=False)}</span>'
        for n, piece in enumerate([pieces[0].lstrip() or pieces[0], *pieces[1:]])
    )
    return f'<bdi class="tv-pieces">{chips}</bdi>'


def _size_caveats(reached: int, asked: int) -> list[str]:
    if reached < asked:
        return [f"The corpus is too small for {asked:,} entries: training reached {reached:,}."]
    if reached > asked:
        return [f"Its characters alone take {reached:,} entries, more than {asked:,}."]
    return []


def _against(tokens: int, before: int) -> str:
    if tokens == before:
        return "as many tokens as"
    return f"{more_or_fewer(tokens, before)} tokens than"


def trained_view(
    domain: Domain, algorithm: str, asked: int, scores: Sequence[Score], gains: Sequence[Gain]
) -> tuple[Panel, Records]:
    """The user's tokenizer is the first of `scores`, and the one to beat is the second."""
    own, stock = scores[:2]
    words, size = len(domain.held_out.split()), len(domain.held_out.encode())
    rows: list[list[Cell]] = []
    records: list[list[Value]] = []
    for each in scores:
        title, entries, tokens, unknown, keeps_spaces = each
        per_word, per_token, share = tokens / words, size / max(1, tokens), unknown / max(1, tokens)
        records.append([title, entries, tokens, per_word, per_token, share])
        rows.append(
            [
                Shown(title if keeps_spaces else f"{title} *", "tv-chosen" if each is own else ""),
                f"{entries:,}" if entries else "none",
                f"{tokens:,}",
                rounded(per_word, 2),
                rounded(per_token, 2),
                Shown(percent(share), "tv-flagged" if unknown else ""),
            ]
        )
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
        note = "* It drops whitespace, line ends included, which saves it tokens."
        html += f'<p class="tv-basis">{note}</p>'
    caveats = [*_size_caveats(own.entries or 0, asked), *domain.notes]
    if algorithm == "Unigram" and (own.entries or 0) < asked:
        caveats[0] += " This trainer needs many different words: it starts from what they share."
    caveats += [
        f"{each.title} cannot spell some of the text, so its count is too low to compare."
        for each in (own, stock)
        if each.unknown > _TOLERABLE_UNKNOWN * each.tokens
    ]
    panel = Panel(
        f"With {own.entries:,} entries, your {algorithm} takes "
        f"{_against(own.tokens, stock.tokens)} {stock.title}",
        f"Trained on {_amount(domain.training_bytes)} of {domain.title}, and judged on "
        f"{_amount(size)} that it never saw.",
        html=html + _gains_html(gains, stock.title),
        caveats=caveats,
    )
    return panel, Records("Scores", _SCORE_FIELDS.split(), records)


def _amount(size: int) -> str:
    if size < 500:
        return plural(size, "byte")
    return f"{size / 1_000:.0f} KB" if size < 999_000 else megabytes(size)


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


def mix_view(
    text: Bitext, mixes: Sequence[Mix], share: int, names: Sequence[str], source: str, asked: int
) -> tuple[Panel, Records]:
    first, second = names
    start, now = mixes[0], min(mixes, key=lambda mix: abs(mix.share - share))
    premiums = [mix.premium for mix in mixes]
    line = charts.scatter(
        [mix.share for mix in mixes],
        premiums,
        "lines+markers+text",
        customdata=[f"share:{mix.share}" for mix in mixes],
        text=[times(mix.premium) if mix in (now, start) else "" for mix in mixes],
        textposition="top right",
        cliponaxis=False,
        hovertext=[charts.tip(f"{mix.share}% {second}", times(mix.premium)) for mix in mixes],
        line={"color": "@soft"},
        marker={
            "color": ["@accent" if mix is now else "@soft" for mix in mixes],
            "size": [16 if mix is now else 7 for mix in mixes],
            "opacity": 1,
        },
    )
    ticks = charts.log_ticks(min(1, *premiums) / 1.3, max(1, *premiums) * 1.3)
    chart = charts.figure(
        [line],
        xaxis=charts.axis(f"{second} in the training text", ticksuffix="%", range=[-3, 110]),
        yaxis=charts.axis(f"Premium against {first}", type="log", tickvals=ticks, ticksuffix="×"),
        shapes=[charts.guide("y", 1)],
    )

    def with_change(tokens: int, before: int) -> str:
        change = f" ({signed_percent((tokens - before) / before)})" if tokens != before else ""
        return f"{tokens:,}{change}"

    tiles = {
        f"{first} tokens": with_change(now.first_tokens, start.first_tokens),
        f"{second} tokens": with_change(now.second_tokens, start.second_tokens),
        "Premium": times(now.premium),
    }
    finding = f"Trained on no {second}, it costs {times(start.premium)} the tokens of {first}"
    if now is not start:
        finding = (
            f"With {now.share}% {second} in training, its premium goes from "
            f"{times(start.premium)} to {times(now.premium)}"
        )
    basis = (
        f"Byte-level BPE of {now.entries:,} entries, trained on "
        f"{plural(len(text.training), 'sentence')} of {source}, each in one language, "
        f"and measured on {len(text.held_out):,} others in both."
    )
    panel = Panel(finding, basis, chart, tiles_html(tiles), _size_caveats(now.entries, asked))
    fields = ("second_percent", "vocabulary", "first_tokens", "second_tokens", "premium")
    return panel, Records("Mixes", fields, [[*mix, mix.premium] for mix in mixes])
