"""Downloads: an address or a Hub file goes in, and its bytes or a plain message come out.

The libraries are imported at their first use, because most runs download nothing.
"""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import urlsplit

from tokviz._limits import MAX_TOKENIZER_BYTES
from tokviz._wording import megabytes
from tokviz.errors import TokenizerError, brief
from tokviz.files import guests, settings

Progress = Callable[[str, int, int | None], None]
"""It gets the file's name, the bytes received and the total, if known. Raising stops a download."""

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 600.0
FIRST_WAIT_SECONDS = 1.0
_RETRIES = 3
_BUSY_STATUSES = (429, *range(500, 600))
_CHUNK_BYTES = 1 << 16
LOGIN_ADVICE = "If this network has a login page, sign in and try again."
_CERTIFICATE_ADVICE = "If this network has a certificate of its own, name it in SSL_CERT_FILE."


class RefusedError(TokenizerError):
    """The server answered with an error status. `hub_code` is the Hub's name for the cause."""

    def __init__(self, message: str, status: int = 0, hub_code: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.hub_code = hub_code


def no_progress(name: str, done: int, total: int | None) -> None:
    """This is the `Progress` of a caller that shows none."""


class _ProgressBar:
    """It stands in for tqdm's bar, to report progress and to enforce the size and time limits."""

    def __init__(self, name: str, progress: Progress, total: int | None, **_: object) -> None:
        self._name, self._progress, self._total, self._done = name, progress, total, 0
        self._deadline = time.monotonic() + TOTAL_SECONDS

    def __enter__(self) -> Self:
        self.update(0)
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, received: int) -> None:
        self._done += received
        if max(self._done, self._total or 0) > MAX_TOKENIZER_BYTES:
            limit = megabytes(MAX_TOKENIZER_BYTES)
            raise TokenizerError(f"{self._name} is over the {limit} limit.")
        if time.monotonic() > self._deadline:
            raise TimeoutError
        self._progress(self._name, self._done, self._total)


def from_url(url: str, name: str, sha256: str | None, progress: Progress) -> bytes:
    import httpx2

    # pooch's own downloader uses requests, which sends ~/.netrc's passwords after a redirect.
    def save(path: Path) -> None:
        headers = {"Accept-Encoding": "identity"}  # Then Content-Length is the file's own size.
        with httpx2.stream(
            "GET", url, headers=headers, follow_redirects=True, timeout=SILENCE_SECONDS
        ) as answer:
            total = int(answer.raise_for_status().headers.get("Content-Length", 0)) or None
            with _ProgressBar(name, progress, total) as bar, path.open("wb") as stream:
                for chunk in answer.iter_bytes(_CHUNK_BYTES):
                    bar.update(stream.write(chunk))

    return _retrieve(url, name, sha256, save)


def from_hub(repo: str, revision: str, name: str, sha256: str | None, progress: Progress) -> bytes:
    bar: Any = partial(_ProgressBar, name, progress)

    def save(path: Path) -> None:
        token = _prepare_hub_client()
        from huggingface_hub import hf_hub_download

        downloaded = hf_hub_download(
            repo,
            name,
            revision=revision,
            endpoint=settings.hub_endpoint(),
            token=token,
            tqdm_class=bar,
            local_dir=path.parent,
            force_download=True,  # Otherwise it takes 23 seconds to say that there is no network.
        )
        shutil.move(downloaded, path)

    return _retrieve(settings.hub_endpoint(), name, sha256, save)


def hub_range(
    repo: str, revision: str, name: str, start: int, stop: int
) -> Iterator[tuple[bytes, int]]:
    """The bytes from `start` to `stop` come in pieces, each with the size of the whole file."""
    token, endpoint = _prepare_hub_client(), settings.hub_endpoint()
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, http_stream_backoff

    headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
    with (
        _plain_errors(endpoint, name),
        http_stream_backoff(
            "GET",
            hf_hub_url(repo, name, revision=revision, endpoint=endpoint),
            headers=build_hf_headers(token=token, headers=headers),
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            max_retries=_RETRIES,
            base_wait_time=FIRST_WAIT_SECONDS,
            retry_on_exceptions=(),
            retry_on_status_codes=_BUSY_STATUSES,
        ) as answer,
    ):
        if "html" in answer.raise_for_status().headers.get("Content-Type", ""):
            raise TokenizerError(f"A web page came in place of {name}. {LOGIN_ADVICE}")
        given = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", answer.headers.get("Content-Range", ""))
        if answer.status_code != 206 or not given or int(given[1]) != start:
            raise TokenizerError(
                f"{_host(endpoint)} ignores range requests, so it would send all of {name}. "
                "Download the model, and give its folder to `tokviz glitch`."
            )
        for chunk in answer.iter_bytes(_CHUNK_BYTES):
            yield chunk[: stop - start], int(given[2])
            if (start := start + len(chunk)) >= stop:
                return
    raise TokenizerError(f"The download from {_host(endpoint)} was cut short. Try again.")


def _prepare_hub_client() -> bool | None:
    """Set up the Hub client, and return its `token` argument, which is False for a guest."""
    from huggingface_hub import constants, logging

    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Progress is where a download is stopped, so it needs small steps, taken in Python.
    constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
    constants.HF_HUB_DISABLE_XET = True
    if "HF_HUB_VERBOSITY" not in os.environ:
        logging.set_verbosity(logging.ERROR)
    return False if guests.serving.get() else None


def _retrieve(url: str, name: str, sha256: str | None, save: Callable[[Path], None]) -> bytes:
    """What `save` downloads, checked against the pinned hash. A busy server is asked again."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    waits = [FIRST_WAIT_SECONDS * 2**attempt for attempt in range(_RETRIES)]
    while True:
        try:
            with _plain_errors(url, name), TemporaryDirectory() as folder:
                path = pooch.retrieve(
                    url, sha256, "file", folder, downloader=lambda _, path, __: save(Path(path))
                )
                return Path(path).read_bytes()
        except RefusedError as error:
            if error.status not in _BUSY_STATUSES or not waits:
                raise
        time.sleep(waits.pop(0))


@contextmanager
def _plain_errors(url: str, name: str) -> Iterator[None]:
    """The libraries' errors become messages. An unusable proxy setting raises the last two."""
    import httpx2
    from huggingface_hub.errors import FileMetadataError, HfHubHTTPError, HFValidationError

    try:
        yield
    except HFValidationError as error:
        raise RefusedError("The Hub allows no such name.", 404, "RepoNotFound") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
        # The Hub client wraps the failure of its first request in a ValueError.
        cause = (error.__cause__ if type(error) is ValueError else None) or error
        host, advice = _host(url), "Check the connection and try again."
        if isinstance(cause, httpx2.HTTPStatusError | HfHubHTTPError):
            status, code = (
                cause.response.status_code,
                cause.response.headers.get("X-Error-Code", ""),
            )
            raise RefusedError(f"{host} answered {status} for {name}.", status, code) from error
        if isinstance(cause, httpx2.TimeoutException | TimeoutError):
            problem = f"The download from {host} timed out."
        elif isinstance(cause, httpx2.RemoteProtocolError | httpx2.ReadError):
            problem = f"The download from {host} was cut short."
        elif "certificate" in str(cause).lower() and isinstance(cause, httpx2.ConnectError):
            problem, advice = f"The certificate of {host} is not trusted.", _CERTIFICATE_ADVICE
        elif isinstance(cause, httpx2.NetworkError | httpx2.ProxyError):
            problem = f"{host} cannot be reached; this computer may be offline."
        elif isinstance(cause, FileMetadataError) or "Consistency check" in str(cause):
            problem, advice = f"{host} did not answer as the Hub does.", LOGIN_ADVICE
        elif "known hash" in str(cause):
            problem = f"{name} from {host} failed its hash check and was not kept."
            advice = f"Check the mirror or proxy. {LOGIN_ADVICE}"
        else:  # A guest is not shown the error, since it may name a folder or a proxy's password.
            detail = type(cause).__name__ if guests.serving.get() else brief(cause)
            problem = f"The download from {host} failed ({detail})."
        raise TokenizerError(f"{problem} {advice}") from error


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2] or brief(url)
