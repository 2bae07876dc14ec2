"""Work that waits for the user's word."""

from typing import Any

from tokviz._wording import megabytes
from tokviz.files import flores, guests, settings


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


def flores_offer(need: str) -> OfferError:
    title = "FLORES-200 is not on this computer"
    by_hand = f"put {flores.ARCHIVE.name}, or its folder, in TOKVIZ_DATA_DIR"
    if settings.is_offline():
        text = f"{need}, and it is in offline mode. Go online once, or {by_hand}."
    elif not guests.may_download(None, "flores"):
        text = f"{need}. {guests.refusal(None, 'flores')}"
    else:
        text = f"{need}. Download them from Meta (CC BY-SA 4.0), or {by_hand}."
        text = guests.with_data_dir_problem(text)
        return OfferError(title, text, f"Download {megabytes(flores.ARCHIVE.size or 0)}")
    return OfferError(title, guests.with_data_dir_problem(text), "Look again", agrees=False)
