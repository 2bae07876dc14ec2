"""A finding over its chart or table: what assets/shared/panel.js shows."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

from tokviz.render.charts import Figure


@dataclass(frozen=True)
class Panel:
    finding: str
    basis: str
    """What the finding rests on."""
    chart: Figure | None = None
    html: str = ""
    """Escaped already. It goes under the chart."""
    caveats: list[str] = field(default_factory=list)
    in_place_of_chart: str = ""
    """HTML for the screen. Downloads still get the chart."""

    def for_screen(self) -> dict[str, Any]:
        return {**vars(self), "chart": None if self.in_place_of_chart else self.chart}


def terms_html(terms: dict[str, str], look: str = "tv-terms") -> str:
    items = "".join(
        f"<div><dt>{escape(k)}</dt><dd>{escape(v)}</dd></div>" for k, v in terms.items()
    )
    return f'<dl class="{look}">{items}</dl>'


def tiles_html(tiles: dict[str, str]) -> str:
    return terms_html(tiles, "tv-tiles")
