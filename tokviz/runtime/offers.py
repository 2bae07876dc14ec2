"""Work that waits for the user's word."""

from typing import Any


class OfferError(Exception):
    """In place of an answer, the page shows a button that starts the work."""

    def __init__(self, title: str, text: str, action: str, *, agrees: bool = True) -> None:
        """With `agrees`, pressing the button gives the order `go`."""
        self.answer: dict[str, Any] = {
            "offer": {
                "title": title,
                "text": text,
                "action": action,
                "agrees": agrees,
                "download": agrees,
            }
        }


def stopped_offer(*, agrees: bool = True) -> OfferError:
    return OfferError(
        "Stopped", "The work that was shown here has ended.", "Start again", agrees=agrees
    )
