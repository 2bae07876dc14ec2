"""Two versions of a text, drawn side by side with the tokens that each line saves."""

from dataclasses import dataclass

from tokviz._wording import percent, plural
from tokviz.features.compare.versions import Line, LinePair, Versions
from tokviz.render import markup
from tokviz.render.blocks import View, content_hash
from tokviz.render.cells import to_text
from tokviz.render.records import csv_text
from tokviz.tokenizers.spans import char_start
from tokviz.tokenizers.split import Split

_SHOWN_BYTES = 4_000
_FIELDS = (
    "line_before",
    "text_before",
    "tokens_before",
    "line_after",
    "text_after",
    "tokens_after",
)

SAVINGS_HEAD = '<div class="tv-pair tv-head" aria-hidden="true">{}</div>'.format(
    "".join(
        f"<span>{name}</span>"
        for name in ("", "Original", "Tokens", "", "Revised", "Tokens", "Saved")
    )
)


@dataclass(frozen=True)
class SavingsView(View):
    """Measured in pairs of lines."""

    versions: Versions

    @property
    def length(self) -> int:
        return len(self.versions.pairs)

    def block_at(self, position: int) -> range:
        return range(position, position + 1)

    def _sides(self, block: range) -> list[tuple[Split, Line | None]]:
        pair = self.versions.pairs[block.start]
        return [(self.versions.before, pair.before), (self.versions.after, pair.after)]

    def rows(self, block: range, columns: int) -> int:
        longest = max(line.end - line.start for _, line in self._sides(block) if line)
        return 1 + min(longest, _SHOWN_BYTES) * 2 // columns

    def fingerprint(self, block: range) -> str:
        contents = []
        for split, line in self._sides(block):
            tokens = split.touching(line.start, line.end) if line else range(0)
            octets = range(line.start, line.end) if line else range(0)
            contents.append(
                (line and line.number, tokens.start, content_hash(split, tokens, octets))
            )
        return format(hash((block.start, *contents)), "x")

    def parts(self, block: range) -> list[str]:
        pair = self.versions.pairs[block.start]
        sides = "".join(_side(*side) for side in self._sides(block))
        look = "tv-pair" + " tv-unchanged" * (pair.is_same and not pair.saved)
        return [f'<div class="{look}">{sides}{_saved(pair)}</div>']


def _side(split: Split, line: Line | None) -> str:
    if line is None:
        return '<span></span><div class="tv-absent"></div><span></span>'
    end = min(line.end, char_start(split.data, line.start + _SHOWN_BYTES))
    drawn = "".join(markup.coloured_text(split, line.start, end, reveal=False))
    rest = f"<small> … and {plural(line.end - end, 'more byte')}</small>" * (end < line.end)
    return (
        f'<small>{line.number}</small><div class="tv-text"><div class="tv-block">{drawn}{rest}'
        f"</div></div><span>{line.tokens:,}</span>"
    )


def _saved(pair: LinePair) -> str:
    if pair.saved < 0:
        return f'<b class="tv-costs">{-pair.saved:,} more</b>'
    return f'<b class="tv-saves">{pair.saved:,}</b>' if pair.saved else "<span>0</span>"


def verdict(versions: Versions) -> str:
    before, saved = len(versions.before), versions.saved
    if not saved:
        return f"Both versions take {plural(before, 'token')}"
    share = f" ({percent(abs(saved) / before)})" if before else ""
    verb = "saves" if saved > 0 else "adds"
    return f"The revision {verb} {plural(abs(saved), 'token')}{share}"


def savings_csv(versions: Versions) -> str:
    def side(split: Split, line: Line | None) -> tuple[object, ...]:
        if line is None:
            return (None, None, 0)
        return (
            line.number,
            to_text(split.data[line.start : line.end].rstrip(b"\r\n")),
            line.tokens,
        )

    rows = [
        (*side(versions.before, pair.before), *side(versions.after, pair.after), pair.saved)
        for pair in versions.pairs
    ]
    return csv_text((*_FIELDS, "saved"), rows)
