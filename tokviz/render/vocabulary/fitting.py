"""A tokenizer fitted to a domain: trained on it, mixed between two languages, or extended."""

from collections.abc import Sequence
from html import escape

from tokviz._wording import megabytes, percent, plural, rounded, times
from tokviz.analysis.vocabulary.domain import Domain
from tokviz.analysis.vocabulary.extension import Breakage, Extension
from tokviz.analysis.vocabulary.judging import Gain, Pieces, Score
from tokviz.analysis.vocabulary.mixing import Bitext, Mix
from tokviz.render import charts
from tokviz.render.cells import COLOURS, to_text
from tokviz.render.markup import line_html
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Cell, Markup, Records, Shown, table_html

_LISTED_GAINS = 30
_LISTED_BREAKAGES = 3
# With more unknown tokens than this, a short sequence is no achievement.
_TOLERABLE_UNKNOWN = 0.01


def _pieces(pieces: Pieces) -> str:
    chips = "".join(
        f'<span class="tv-t tv-c{n % COLOURS}">{line_html(to_text(piece), reveal=False)}</span>'
        for n, piece in enumerate([pieces[0].lstrip() or pieces[0], *pieces[1:]])
    )
    return f'<bdi class="tv-pieces">{chips}</bdi>'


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
    caveats = [*_size_caveats(own.entries or 0, asked), *domain.notes]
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


def _size_caveats(reached: int, asked: int) -> list[str]:
    if reached < asked:
        return [f"The corpus is too small for {asked:,} entries: training reached {reached:,}."]
    return [f"Its characters alone take {reached:,} entries, more than {asked:,}."] * (
        reached > asked
    )


def _gains_html(gains: Sequence[Gain], stock: str) -> str:
    if not gains:
        return f'<p class="tv-basis">No word takes fewer tokens than under {escape(stock)}.</p>'
    rows: list[list[Cell]] = [
        [
            Markup(_pieces(gain.after)),
            Markup(_pieces(gain.before)),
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


def mix_records(mixes: Sequence[Mix]) -> Records:
    fields = ("second_percent", "vocabulary", "first_tokens", "second_tokens", "premium")
    return Records("Mixes", fields, [[*mix, mix.premium] for mix in mixes])


def mix_panel(
    text: Bitext, mixes: Sequence[Mix], share: int, names: Sequence[str], source: str, asked: int
) -> Panel:
    first, second = names
    start, now = mixes[0], min(mixes, key=lambda mix: abs(mix.share - share))
    line = {
        "type": "scatter",
        "mode": "lines+markers+text",
        "x": [mix.share for mix in mixes],
        "y": [mix.premium for mix in mixes],
        "customdata": [f"share:{mix.share}" for mix in mixes],
        "text": [times(mix.premium) * (mix is now or mix is start) for mix in mixes],
        "textposition": "top right",
        "cliponaxis": False,
        "hovertext": [charts.tip(f"{mix.share}% {second}", times(mix.premium)) for mix in mixes],
        "line": {"color": "@soft"},
        "marker": {
            "color": ["@accent" if mix is now else "@soft" for mix in mixes],
            "size": [16 if mix is now else 7 for mix in mixes],
            "opacity": 1,
        },
    }
    low, high = (pick(1, *(mix.premium for mix in mixes)) for pick in (min, max))
    chart = charts.figure(
        [line],
        xaxis={
            "title": {"text": charts.label(f"{second} in the training text")},
            "ticksuffix": "%",
            "range": [-3, 110],
        },
        yaxis={
            "title": {"text": charts.label(f"Premium against {first}")},
            "type": "log",
            "tickvals": charts.log_ticks(low / 1.3, high * 1.3),
            "ticksuffix": "×",
        },
        shapes=[charts.guide("y", 1)],
    )

    def change(tokens: int, before: int) -> str:
        sign = "+" if tokens > before else "−"
        return f"{tokens:,}" + f" ({sign}{percent(abs(tokens - before) / before)})" * (
            tokens != before
        )

    tiles = {
        f"{first} tokens": change(now.first_tokens, start.first_tokens),
        f"{second} tokens": change(now.second_tokens, start.second_tokens),
        "Premium": times(now.premium),
    }
    finding = f"Trained on no {second}, it costs {times(start.premium)} the tokens of {first}"
    if now is not start:
        finding = (
            f"With {now.share}% {second} in training, its premium goes from "
            f"{times(start.premium)} to {times(now.premium)}"
        )
    return Panel(
        finding,
        f"Byte-level BPE of {now.entries:,} entries, trained on "
        f"{plural(len(text.training), 'sentence')} "
        f"of {source}, each in one language, and measured on {len(text.held_out):,} others "
        "in both.",
        chart,
        tiles_html(tiles),
        _size_caveats(now.entries, asked),
    )


def extension_panel(domain: Domain, title: str, found: Extension, width: int | None) -> Panel:
    if not found.terms:
        basis = (
            "A term is a word of three letters or more that comes at least twice, between spaces."
        )
        return Panel(f"{title} fragments no repeated term of {domain.title}", basis)
    count, saved = len(found.chosen), found.before - found.after
    share = percent(abs(saved) / max(1, found.before))
    tiles = {
        "Held-out tokens": f"{found.before:,} → {found.after:,}",
        "Expected saving": f"{found.expected_saving:,}",
        "Real saving": f"{saved:,}".replace("-", "−"),
        "Added parameters": f"{count * width:,}" if width else f"{count:,} × the width",
    }
    caveats = list(domain.notes)
    if found.changes_decoding and not found.breakages:  # Which would explain it.
        caveats.insert(
            0, "The text no longer decodes as it did: check the spaces and case around new tokens."
        )
    finding = (
        f"Adding {plural(count, 'term')} to {title} {'saves' if saved >= 0 else 'costs'} "
        f"{share} of the tokens"
    )
    row = f"{width:,}" if width else "new"
    return Panel(
        finding if count else f"Tick the terms to add to {title}",
        f"Measured by encoding the held-out part again. Each new token is a row of {row} "
        "parameters, twice if untied, which the model must be trained to use.",
        html=tiles_html(tiles) + _breakages_html(found.breakages) + _terms_html(found),
        caveats=caveats,
    )


def _breakages_html(breakages: Sequence[Breakage]) -> str:
    if not breakages:
        return ""
    longer = sum(each.harm > 0 for each in breakages)
    examples = ", ".join(
        f"{_pieces(each.before)} → {_pieces(each.after)}" for each in breakages[:_LISTED_BREAKAGES]
    )
    return (
        '<p class="tv-notice" data-tone="warning">An added token is matched inside other '
        "words too. "
        f"That breaks up {plural(len(breakages), 'word')}, of which {longer:,} get longer: "
        f"{examples}{' …' * (len(breakages) > _LISTED_BREAKAGES)}</p>"
    )


def _terms_html(found: Extension) -> str:
    broken: dict[str, list[str]] = {}
    for each in found.breakages:
        broken.setdefault(each.term, []).append(each.word.strip())

    def warning(term: str) -> Cell:
        words = broken.get(term, [])
        more = f" and {len(words) - 1:,} more" * (len(words) > 1)
        return Shown(f"⚠ {words[0]}{more}" if words else "", "tv-flagged")

    rows: list[list[Cell]] = [
        [
            Markup(
                f'<label><input type="checkbox" data-term="{escape(term.text)}"'
                f"{' checked' * (term.text in found.chosen)}> {escape(term.text.strip())}</label>"
            ),
            Markup(_pieces(term.pieces)),
            f"{term.uses:,}",
            f"{term.saving:,}".replace("-", "−"),
            warning(term.text),
        ]
        for term in found.terms
    ]
    headings = {
        "Term": "Ticked ones are added",
        "As it is cut now": "",
        "Uses": "In the training part",
        "Would save": "Its uses times its tokens less one, less what it adds to other words",
        "Breaks up": "Other words that it is matched inside",
    }
    return f'<div class="tv-words">{table_html(headings, rows)}</div>'
