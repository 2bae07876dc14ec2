"""Files that live elsewhere: looked for in the data folder, then the cache, then downloaded."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tokviz.errors import TokenizerError
from tokviz.files import guests, settings
from tokviz.files.download import Progress, RefusedError, answer_from, download, host_of

_REPO_PART = r"\w(?:[\w.-]{0,94}\w)?"
HUB_REPO = re.compile(rf"{_REPO_PART}/{_REPO_PART}", re.ASCII)
_RANGE_CHUNK_BYTES = 1 << 18


class MissingFileError(TokenizerError):
    """The file is not to be had, though another file of its repository may be."""


class OfflineError(MissingFileError):
    """Whether it exists is not known."""


class NotAllowedError(OfflineError):
    """To a guest, the network is as good as absent."""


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
        """Its place under the data folder and under the cache."""
        return Path("hub", self.repo, self.name) if self.repo else Path(self.name)

    def find(self) -> Path | None:
        """An intact copy on this computer."""
        return next((path for path in self._copies() if self.is_intact(path)), None)

    def fetch(self, progress: Progress) -> Path:
        if found := self.find():
            return found
        target = settings.cache_dir() / self.relative_path
        try:
            self._download(target, progress)
        except TokenizerError as error:
            damaged = "".join(
                f" The copy at {guests.shown(path)} is damaged." for path in self._copies()
            )
            raise type(error)(guests.with_data_dir_problem(f"{error}{damaged}")) from error
        return target

    def _copies(self) -> list[Path]:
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
                return not self.sha256 or (
                    hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256
                )
        except OSError:
            return False

    def _download(self, target: Path, progress: Progress) -> None:
        with self._access() as (url, headers):
            download(url, target, sha256=self.sha256, headers=headers, progress=progress)

    def read_range(self, start: int, stop: int) -> Iterator[tuple[bytes, int]]:
        """Those bytes in pieces, each with the size of the whole file. Nothing is kept."""
        with (
            self._access() as (url, headers),
            answer_from(
                url, self.name, {**headers, "Range": f"bytes={start}-{stop - 1}"}
            ) as answer,
        ):
            given = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", answer.headers.get("Content-Range", ""))
            if answer.status_code != 206 or not given or int(given[1]) != start:
                raise TokenizerError(
                    f"{host_of(url)} ignores range requests, so it would send all of {self.name}. "
                    "Download the model, and give its folder to `tokviz glitch`."
                )
            for chunk in answer.iter_content(_RANGE_CHUNK_BYTES):
                yield chunk[: stop - start], int(given[2])
                if (start := start + len(chunk)) >= stop:
                    return
            raise TokenizerError(f"The download from {host_of(url)} was cut short. Try again.")

    @contextmanager
    def _access(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Its address and headers. A refusal is put in the user's terms."""
        by_hand = f"put the file at TOKVIZ_DATA_DIR/{self.relative_path.as_posix()}."
        if settings.is_hub_offline() if self.repo else settings.is_offline():
            raise OfflineError(
                f"It needs a download, and tokviz is in offline mode. Go online once, or {by_hand}"
            )
        if not guests.may_download(self.repo, self.purpose):
            raise NotAllowedError(guests.refusal(self.repo, self.purpose))
        if self.repo:
            url = f"{settings.hub_endpoint()}/{self.repo}/resolve/{self.revision}/{self.name}"
        else:
            url = settings.mirrored(self.url or "")
        try:
            yield url, _hub_headers() if self.repo and not guests.serving.get() else {}
        except RefusedError as error:
            if self.repo and error.status in (401, 403, 404):
                raise _explain_hub_refusal(self.repo, error) from error
            raise TokenizerError(f"{error} Try again later, or {by_hand}") from error


def _explain_hub_refusal(repo: str, error: RefusedError) -> TokenizerError:
    if error.code == "GatedRepo":
        return TokenizerError(
            f"The repository is gated. Accept its terms at huggingface.co/{repo}, "
            "then set HF_TOKEN to a token of that account."
        )
    if error.code == "RepoNotFound" or error.status == 401:
        return TokenizerError(
            "The Hub has no such repository, or it is private. "
            "Check the spelling, or set HF_TOKEN to a valid token that can read it."
        )
    kind = MissingFileError if error.status == 404 else TokenizerError
    return kind(
        f"{error} The name may be misspelt, or the model cannot be reached from this network. "
        "Check the name and HF_TOKEN, or load its tokenizer.json as a file."
    )


def _hub_headers() -> dict[str, str]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_token

    token = get_token()
    return {"Authorization": f"Bearer {token}"} if token else {}


def _in_hub_client_cache(repo: str, name: str) -> list[Path]:
    """What transformers and its relatives have already fetched."""
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(repo, name, cache_dir=os.environ.get("HF_HUB_CACHE"))
    except (OSError, ValueError):
        return []
    return [Path(found)] if isinstance(found, str) else []
