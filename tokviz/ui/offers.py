"""Work that waits for the user's word."""

from typing import Any


class OfferError(Exception):
    """In place of an answer, the page shows a button that starts the work."""

    def __init__(self, title: str, text: str, action: str) -> None:
        self.answer: dict[str, Any] = {
            "offer": {"title": title, "text": text, "action": action, "download": True}
        }
