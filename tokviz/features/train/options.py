"""What the Train page may ask."""

from typing import Literal

from pydantic import SkipValidation

from tokviz.features.train.training import Setup
from tokviz.ui.messages.base import Typed


class TrainingExport(Typed):
    """The script is for the page's own player, and "json" is the tokenizer."""

    op: Literal["train"]
    format: Literal["script", "json", "html"]
    setup: Setup
    trial: SkipValidation[str] = ""
    """The word that a downloaded animation opens on."""
    quiz: bool = False
    """Whether it opens with the quiz on."""
