"""The settings of the Glitch tokens page and of `tokviz glitch`."""

from typing import Annotated, Literal

from tokviz.features.glitch.categories import Category
from tokviz.features.glitch.survey import Ranking
from tokviz.files.remote import HUB_REPO
from tokviz.models.weights import picker_rows
from tokviz.runtime.options import (
    PageOptions,
    Place,
    Short,
    Text,
    check_choice,
    checked_in_links,
    setting,
    shared_text,
)

View = Literal["histogram", "indicator", "ids", "effect", "scan", "method"]


def _check_model(name: str) -> None:
    if not HUB_REPO.fullmatch(name):
        check_choice("model", name, [str(row["key"]) for row in picker_rows()])


class Options(PageOptions):
    model: Annotated[Short, checked_in_links(_check_model)] = "gpt2"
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
