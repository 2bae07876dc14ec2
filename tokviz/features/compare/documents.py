"""Turns a comparison of tokenizers, or of two versions of a text, into an HTML download."""

from collections.abc import Sequence

from tokviz._wording import plural
from tokviz.features.compare import scoreboard
from tokviz.features.compare.aligned import AlignedView, Track
from tokviz.features.compare.columns import AlignedName
from tokviz.features.compare.comparison import Row, caveat, finding
from tokviz.features.compare.savings import SAVINGS_HEAD, SavingsView, verdict
from tokviz.features.compare.versions import Versions
from tokviz.render.document import blocks_html, check_page_size
from tokviz.render.legend import conventions_html, style_legend_html
from tokviz.render.templates import fill_template


def tracks_of(rows: Sequence[Row]) -> list[Track]:
    """A row keeps its colour while those above it are missing."""
    return [Track(row.result.split, row.title, i) for i, row in enumerate(rows) if row.result]


def heading(rows: Sequence[Row], baseline: Row) -> str:
    return finding(rows, baseline) or "Tokens under each tokenizer"


def key_html(tracks: Sequence[Track], view: AlignedName) -> str:
    splits = [track.split for track in tracks]
    conventions = conventions_html([track.title for track in tracks], splits)
    return (
        f'{conventions}<p class="tv-legend">{style_legend_html(*splits, badges=view == "text")}</p>'
    )


def comparison_page(
    rows: Sequence[Row], baseline: Row, speeds: Sequence[float | None], view: AlignedName
) -> str:
    tracks = tracks_of(rows)
    check_page_size(sum(len(track.split) for track in tracks), "CSV")
    figures = [
        [*scoreboard.figures(row, baseline), scoreboard.speed(speed)]
        for row, speed in zip(rows, speeds, strict=True)
    ]
    return fill_template(
        "compare/comparison",
        title=heading(rows, baseline),
        columns=scoreboard.COLUMNS,
        scores=zip(rows, scoreboard.bar_shares(rows), figures, strict=True),
        caveat=caveat(rows),
        key_html=key_html(tracks, view),
        track_count=len(tracks),
        aligned_html=blocks_html(AlignedView(tracks, view)),
    )


def savings_page(versions: Versions, title: str, warning: str) -> str:
    before, after = len(versions.before), len(versions.after)
    check_page_size(before + after, "CSV")
    return fill_template(
        "compare/savings",
        title=verdict(versions),
        change=f"From {before:,} to {plural(after, 'token')}",
        tokenizer=title,
        warning=warning,
        lines_html=SAVINGS_HEAD + blocks_html(SavingsView(versions)),
    )
