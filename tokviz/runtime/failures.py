"""What a page is told in place of a reply: a failure, or an offer of work to agree to."""

import logging
import traceback

from tokviz.errors import TokvizError

_log = logging.getLogger("tokviz")


class OfferError(Exception):
    """The page shows a button. If it `agrees`, pressing it asks again with the order `go`."""

    def __init__(self, title: str, text: str, action: str, *, agrees: bool = True) -> None:
        self.answer = {"offer": {"title": title, "text": text, "action": action, "agrees": agrees}}


def stopped_offer(*, agrees: bool = True) -> OfferError:
    ended = "The work that was shown here has ended."
    return OfferError("Stopped", ended, "Start again", agrees=agrees)


def message_for(error: Exception) -> str:
    if isinstance(error, TokvizError):
        return str(error)
    # Only the type and the place are logged, since the error's own words may quote a user's text.
    place = "".join(traceback.format_tb(error.__traceback__))
    _log.error("A request failed with %s\n%s", type(error).__name__, place)
    return f"tokviz failed on this input ({type(error).__name__})."


def failure_for(error: Exception) -> dict[str, object]:
    """The sentence for the user, and a code and details for the script."""
    known = error if isinstance(error, TokvizError) else TokvizError(message_for(error))
    return {"error": str(known), "code": known.code, **known.details()}
