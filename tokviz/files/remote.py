"""A file's name and origin go in, and its path comes out: in the data folder, or in the cache."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tokviz.errors import TokenizerError
from tokviz.files import download, guests, settings
from tokviz.files.download import LOGIN_ADVICE, Progress, RefusedError
from tokviz.files.writing import whole_file

_REPO_PART = r"\w(?:[\w.-]{0,94}\w)?"
HUB_REPO = re.compile(rf"{_REPO_PART}/{_REPO_PART}", re.ASCII)
_WEB_PAGE = re.compile(rb"(?i)<(!--|(!doctype|\?xml|html|head|body|meta|script|title)\b)")
_OPENING_BYTES = 4096


class MissingFileError(TokenizerError):
    """The file cannot be fetched, though another file of its repository may be."""


class OfflineError(MissingFileError):
    """Downloads are forbidden, so it is not known whether the file exists."""


class NotAllowedError(OfflineError):
    """The host does not let guests download the file."""


@dataclass(frozen=True)
class RemoteFile:
    """A file at a `url`, or in a Hub `repo`."""

    name: str
    url: str | None = None
    repo: str | None = None
    revision: str = "main"
    sha256: str | None = None
    size: int | None = None
    purpose: guests.Purpose = "tokenizer"

    @property
    def relative_path(self) -> Path:
        """It has the same place under the data folder and under the cache."""
        return Path("hub", self.repo, self.name) if self.repo else Path(self.name)

    @property
    def cache_path(self) -> Path:
        return settings.cache_dir() / self.relative_path

    def find(self) -> Path | None:
        """An intact copy on this computer."""
        return next((path for path in self.copies() if self.is_intact(path)), None)

    def fetch(self, progress: Progress) -> Path:
        if found := self.find():
            return found
        try:
            self._download(progress)
        except TokenizerError as error:
            if type(error) is MissingFileError:  # What the cache holds was never this file.
                with suppress(OSError):
                    self.cache_path.unlink()
            damaged = "".join(
                f" The copy at {guests.shown(path)} is damaged." for path in self.copies()
            )
            raise type(error)(guests.with_data_dir_problem(f"{error}{damaged}")) from error
        return self.cache_path

    def copies(self) -> list[Path]:
        """Every copy on this computer, intact or not."""
        if not guests.may_use(self.repo):
            return []
        folders = [settings.data_dir(), settings.cache_dir()]
        paths = [folder / self.relative_path for folder in folders if folder]
        if self.repo and not any(path.is_file() for path in paths):
            paths += _in_hub_client_cache(self.repo, self.name)
        return [path for path in paths if path.is_file()]

    def is_intact(self, path: Path) -> bool:
        try:
            with path.open("rb") as stream:
                if self.sha256:
                    return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256
                return not self._is_login_page(stream.read(_OPENING_BYTES))
        except OSError:
            return False

    def _is_login_page(self, content: bytes) -> bool:
        """A file with no pinned hash can be judged only by how it begins."""
        opening = content[:_OPENING_BYTES].lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")
        if self.name.endswith(".json"):
            return not opening.startswith(b"{")
        return bool(_WEB_PAGE.match(opening))

    def _download(self, progress: Progress) -> None:
        with self._access():
            if self.repo:
                content = download.from_hub(
                    self.repo, self.revision, self.name, self.sha256, progress
                )
            else:
                url = settings.mirrored(self.url or "")
                content = download.from_url(url, self.name, self.sha256, progress)
        if self._is_login_page(content):
            raise TokenizerError(f"What came is not {self.name}, and was not kept. {LOGIN_ADVICE}")
        with atomic_write(self.cache_path) as stream:
            stream.write(content)

    def read_range(self, start: int, stop: int) -> Iterator[tuple[bytes, int]]:
        """Part of a Hub file, in pieces, each with the size of the whole file. Nothing is kept."""
        with self._access():
            yield from download.hub_range(self.repo or "", self.revision, self.name, start, stop)

    @contextmanager
    def _access(self) -> Iterator[None]:
        """Check that a download is allowed, and put a server's refusal in the user's terms."""
        by_hand = f"put the file at TOKVIZ_DATA_DIR/{self.relative_path.as_posix()}."
        if settings.is_hub_offline() if self.repo else settings.is_offline():
            raise OfflineError(
                f"It needs a download, and tokviz is in offline mode. Go online once, or {by_hand}"
            )
        if not guests.may_download(self.repo, self.purpose):
            raise NotAllowedError(guests.refusal(self.repo, self.purpose))
        try:
            yield
        except RefusedError as error:
            if self.repo and error.status in (401, 403, 404):
                raise _explain_hub_refusal(self.repo, error) from error
            raise TokenizerError(f"{error} Try again later, or {by_hand}") from error


@contextmanager
def atomic_write(
    target: Path, advice: str = "Set TOKVIZ_CACHE_DIR to a folder that you can write to."
) -> Iterator[BinaryIO]:
    """Write a fetched file whole or not at all. This makes its folders, and explains a failure."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(target) as stream:
            yield stream
    except OSError as error:
        raise TokenizerError(
            f"{target.name} cannot be saved in {guests.shown(target.parent)} ({error.strerror}). "
            f"{advice}"
        ) from error


def _explain_hub_refusal(repo: str, error: RefusedError) -> TokenizerError:
    if error.hub_code == "GatedRepo":
        return TokenizerError(
            f"The repository is gated. Accept its terms at huggingface.co/{repo}, "
            "then set HF_TOKEN to a token of that account."
        )
    if error.hub_code == "RepoNotFound" or error.status == 401:
        return TokenizerError(
            "The Hub has no such repository, or it is private. "
            "Check the spelling, or set HF_TOKEN to a valid token that can read it."
        )
    kind = MissingFileError if error.status == 404 else TokenizerError
    return kind(
        f"{error} The name may be misspelt, or the model cannot be reached from this network. "
        "Check the name and HF_TOKEN, or load its tokenizer.json as a file."
    )


def _in_hub_client_cache(repo: str, name: str) -> list[Path]:
    """transformers or another user of the Hub client may have fetched the file already."""
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(repo, name, cache_dir=os.environ.get("HF_HUB_CACHE"))
    except (OSError, ValueError):
        return []
    return [Path(found)] if isinstance(found, str) else []
