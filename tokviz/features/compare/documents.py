"""Comparisons as HTML that needs nothing else."""

from collections.abc import Sequence
from html import escape

from tokviz._paths import read_asset
from tokviz._wording import plural
from tokviz.features.compare import scoreboard
from tokviz.features.compare.aligned import AlignedView, Track
from tokviz.features.compare.columns import AlignedName
from tokviz.features.compare.comparison import Row, caveat, finding
from tokviz.features.compare.savings import SAVINGS_HEAD, SavingsView, verdict
from tokviz.features.compare.versions import Versions
from tokviz.render.blocks import View
from tokviz.render.document import check_page_size, standalone_page
from tokviz.render.legend import conventions_html, look_keys


def tracks_of(rows: Sequence[Row]) -> list[Track]:
    """A row keeps its colour while those above it are missing."""
    return [Track(row.result.split, row.title, i) for i, row in enumerate(rows) if row.result]


def heading(rows: Sequence[Row], baseline: Row) -> str:
    return finding(rows, baseline) or "Tokens under each tokenizer"


def key_html(tracks: Sequence[Track], view: AlignedName) -> str:
    splits = [track.split for track in tracks]
    conventions = conventions_html([track.title for track in tracks], splits)
    return f'{conventions}<p class="tv-legend">{look_keys(*splits, badges=view == "text")}</p>'


def comparison_page(
    rows: Sequence[Row], baseline: Row, speeds: Sequence[float | None], view: AlignedName
) -> str:
    tracks = tracks_of(rows)
    check_page_size(sum(len(track.split) for track in tracks), "CSV")
    heads = "".join(f"<th>{name}</th>" for name in ("Tokenizer", "", *scoreboard.COLUMNS))
    lines = []
    for index, (row, share) in enumerate(zip(rows, scoreboard.bar_shares(rows), strict=True)):
        if row.result:
            values = [*scoreboard.figures(row, baseline), scoreboard.speed(speeds[index])]
            look = f"tv-bar tv-c{index}" + " tv-understated" * row.result.is_understated
            content = f'<td><div class="{look}" style="--share:{share}"></div></td>'
            content += "".join(f"<td>{escape(value)}</td>" for value in values)
        else:
            content = f'<td colspan="8" class="tv-row-status">{escape(row.error or "")}</td>'
        lines.append(f"<tr><th>{escape(row.title)}</th>{content}</tr>")
    return _page(
        heading(rows, baseline),
        f'<table class="tv-scores"><thead><tr>{heads}</tr></thead><tbody>{"".join(lines)}</tbody>'
        f'</table><p class="tv-remark">{escape(caveat(rows))}</p>{key_html(tracks, view)}'
        '<p class="tv-remark">Coloured tokens are where the tokenizers disagree.</p>'
        f'<div class="tv-aligned" style="--rows:{len(tracks) + 1}">'
        f"{_blocks(AlignedView(tracks, view))}</div>",
    )


def savings_page(versions: Versions, title: str, warning: str) -> str:
    before, after = len(versions.before), len(versions.after)
    check_page_size(before + after, "CSV")
    return _page(
        verdict(versions),
        f"<p>From {before:,} to {plural(after, 'token')} under {escape(title)}.</p>"
        f'<p class="tv-remark">{escape(warning)}</p>'
        f'<div class="tv-savings">{SAVINGS_HEAD}{_blocks(SavingsView(versions))}</div>',
    )


def _blocks(view: View) -> str:
    return "".join(
        f'<div class="tv-block">{"".join(view.parts(block))}</div>' for block in view.blocks_from(0)
    )


def _page(title: str, body: str) -> str:
    styles = read_asset("shared/tokens.css") + read_asset("compare/comparison.css")
    content = (
        f'<style>{styles}</style><div class="tv tv-static"><h1>{escape(title)}</h1>{body}</div>'
    )
    return standalone_page(title, content, width="76rem")
