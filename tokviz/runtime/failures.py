"""From an exception to what the page is told about it."""

import logging

from tokviz.errors import TokvizError

_log = logging.getLogger("tokviz")


def message_for(error: Exception) -> str:
    if isinstance(error, TokvizError):
        return str(error)
    # Only the type is logged, since the error's own words may quote the user's text.
    _log.error("A request failed with %s", type(error).__name__)
    return f"tokviz failed on this input ({type(error).__name__})."


def failure_for(error: Exception) -> dict[str, object]:
    """The sentence for the user, and a code and details for the script."""
    known = error if isinstance(error, TokvizError) else TokvizError(message_for(error))
    return {"error": str(known), "code": known.code, **known.details()}
