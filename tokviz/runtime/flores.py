"""FLORES-200 for a page: kept from before, or downloaded once the user has agreed."""

import asyncio

from tokviz._wording import megabytes
from tokviz._worker import Status
from tokviz.files import flores, guests, settings
from tokviz.runtime.failures import OfferError
from tokviz.runtime.session import Session
from tokviz.runtime.stoppable import stoppable
from tokviz.translations.parallel import Parallel, read_flores

_FETCHING = ("flores",)
# The corpus takes 80 MB of memory, and few people look at it for long.
_KEPT_SECONDS = 15 * 60


class _Flores:
    """The server's one copy of the corpus."""

    text: Parallel | None = None
    _expiry: asyncio.TimerHandle | None = None

    def keep(self, text: Parallel) -> Parallel:
        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._drop)
        self.text = text
        return text

    def _drop(self) -> None:
        self.text = None


async def flores_sentences(session: Session, need: str) -> Parallel:
    """`need` opens the offer to download the corpus, and says what it is needed for."""
    check_flores(session, need)
    return await fetch_flores(session)


def check_flores(session: Session, need: str) -> None:
    """Raise the offer to download the corpus, unless it is at hand or the user has agreed."""
    is_agreed = session.orders.go or session.has_run(_FETCHING)
    if not (is_agreed or session.shared(_Flores).text or flores.find()):
        raise _offer(need)


def _offer(need: str) -> OfferError:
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


async def fetch_flores(session: Session) -> Parallel:
    """It downloads the corpus without asking, so `check_flores` must come first."""
    kept = session.shared(_Flores)
    if kept.text:
        return kept.keep(kept.text)
    return await session.in_background(_FETCHING, "Fetching FLORES-200", _fetch)


async def _fetch(session: Session) -> Parallel:
    def describe(done: int, total: int | None) -> Status:
        verb = "Reading" if done == (total or 0) else "Downloading"
        return f"{verb} FLORES-200…", done / total if total and done < total else None

    text = await stoppable(
        session, lambda report: read_flores(flores.fetch(report), whole=True), describe
    )
    return session.shared(_Flores).keep(text)
