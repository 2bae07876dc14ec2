"""What the user reads when work fails."""

import logging

from tokviz.errors import TokvizError

_log = logging.getLogger("tokviz")


def message_for(error: Exception) -> str:
    if isinstance(error, TokvizError):
        return str(error)
    # The type alone: the error's own words may quote the user's text.
    _log.error("A request failed with %s", type(error).__name__)
    return f"tokviz failed on this input ({type(error).__name__})."
