"""The settings of the Glitch tokens page and of `tokviz glitch`."""

from typing import Literal

from tokviz.features.glitch.survey import Category, Ranking
from tokviz.runtime.options import ModelName, PageOptions, Place, Short, Text, setting, shared_text

View = Literal["histogram", "indicator", "ids", "effect", "scan", "method"]


class Options(PageOptions):
    model: ModelName = "gpt2"
    view: View = setting("histogram", is_essential=True)
    rank: Ranking = setting("indicator", description="the measure to rank by")
    category: Literal[Category, "all"] = setting("ordinary", description="the tokens to list")
    search: Short = ""
    token: Place | None = None
    text: Text = shared_text()
    held_points: str = setting("", in_link=False)
    """The key of the chart's points that the browser has already."""

    @property
    def ranking(self) -> Ranking:
        """A scan goes by the indicator, since other measures can be low for everyday words."""
        return "indicator" if self.view == "scan" else self.rank

    @property
    def only(self) -> Category | None:
        """The category that is listed, or None for all."""
        return None if self.category == "all" else self.category
