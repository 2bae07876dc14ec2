"""Holds a finding with its chart or table, in the form that assets/shared/panel.js shows."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

from tokviz.render.charts import Figure


@dataclass(frozen=True)
class Panel:
    finding: str
    basis: str
    """This sentence names the data that the finding comes from."""
    chart: Figure | None = None
    html: str = ""
    """This HTML goes under the chart, and must already be escaped."""
    caveats: list[str] = field(default_factory=list)
    in_place_of_chart: str = ""
    """The screen shows this HTML instead of the chart. Downloads still get the chart."""

    def for_screen(self) -> dict[str, Any]:
        return {**vars(self), "chart": None if self.in_place_of_chart else self.chart}


def terms_html(terms: dict[str, str], css_class: str = "tv-terms") -> str:
    items = "".join(
        f"<div><dt>{escape(k)}</dt><dd>{escape(v)}</dd></div>" for k, v in terms.items()
    )
    return f'<dl class="{css_class}">{items}</dl>'


def tiles_html(tiles: dict[str, str]) -> str:
    return terms_html(tiles, "tv-tiles")
