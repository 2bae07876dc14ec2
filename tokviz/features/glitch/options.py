"""What the Glitch page may ask."""

from typing import Literal

from tokviz.features.glitch.categories import Category
from tokviz.features.glitch.survey import Ranking
from tokviz.ui.messages.base import Name, Place, Question, Typed


class GlitchSource(Typed):
    model: Name
    ranking: Ranking = "indicator"
    category: Category | None = "ordinary"


class GlitchRequest(Question, GlitchSource):
    op: Literal["glitch"]
    view: Literal["indicator", "histogram", "ids", "effect", "scan", "method"] = "histogram"
    search: Name = ""
    token: Place | None = None
    have: str = ""
    """The key of the points that the page holds."""
    download: bool = False
    paused: bool = False


class GlitchExport(GlitchSource):
    op: Literal["glitch"]
    format: Literal["csv"]
