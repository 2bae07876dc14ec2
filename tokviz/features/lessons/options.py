"""What the Lessons page may ask."""

from typing import Literal

from tokviz.ui.messages.base import Name, Place, Question, Typed


class LessonRequest(Question):
    op: Literal["lesson"]
    lesson: Name = ""
    """Without one, the answer is the list of all."""
    step: Place = 0
    revealed: bool = False
    guess: Name = ""
    """It is marked when the answer is revealed, and is not kept."""


class LessonExport(Typed):
    op: Literal["lesson"]
    format: Literal["html"]
    lesson: Name
