"""The settings of the Lessons page."""

from tokviz.runtime.options import PageOptions, Short, setting


class Options(PageOptions):
    lesson: Short = ""
    """Without one, the page lists them all."""
    step: int = setting(1, ge=1)
    revealed: bool = setting(False, in_link=False)
    guess: Short = setting("", in_link=False)
    """It is marked when the answer is revealed, and is not kept."""
