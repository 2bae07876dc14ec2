"""One download: with progress, a timeout, a size limit, a hash check and an atomic write."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

import requests

from tokviz._limits import MAX_TOKENIZER_BYTES
from tokviz._wording import megabytes
from tokviz.errors import TokenizerError, brief
from tokviz.files import guests
from tokviz.files.writing import whole_file

Progress = Callable[[str, int, int | None], None]
"""Called with the file's name, the bytes received, and the total if it is known."""

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 600.0
_CHUNK_BYTES = 1 << 16


class RefusedError(TokenizerError):
    """The server answered with an error status."""

    def __init__(self, message: str, status: int = 0, code: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.code = code


def no_progress(name: str, done: int, total: int | None) -> None:
    """For callers with nobody to tell."""


@contextmanager
def atomic_write(
    target: Path, advice: str = "Set TOKVIZ_CACHE_DIR to a folder that you can write to."
) -> Iterator[BinaryIO]:
    """`whole_file` for a download: it makes the folders, and explains a failure."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(target) as stream:
            yield stream
    except OSError as error:
        raise TokenizerError(
            f"{target.name} cannot be saved in {guests.shown(target.parent)} ({error.strerror}). "
            f"{advice}"
        ) from error


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2] or brief(url)


@contextmanager
def answer_from(url: str, name: str, headers: Mapping[str, str]) -> Iterator[requests.Response]:
    """A good answer, whose body is still to be read. Any failure becomes a plain message."""
    try:
        # Uncompressed, so that Content-Length and the ETag describe the file itself.
        headers = {**headers, "Accept-Encoding": "identity"}
        with requests.get(url, headers=headers, stream=True, timeout=SILENCE_SECONDS) as response:
            if response.status_code not in ((200, 206) if "Range" in headers else (200,)):
                raise RefusedError(
                    f"{host_of(url)} answered {response.status_code} for {name}.",
                    response.status_code,
                    response.headers.get("X-Error-Code", ""),
                )
            yield response
    except requests.RequestException as error:
        raise TokenizerError(
            f"{_describe_failure(error, host_of(url))} Check the connection and try again."
        ) from error


def download(
    url: str,
    target: Path,
    *,
    sha256: str | None,
    headers: Mapping[str, str],
    progress: Progress,
) -> None:
    """Without `sha256`, the file is checked against the hash that the Hub announces for it."""
    with answer_from(url, target.name, headers) as response:
        content = _receive(response, target.name, progress)
    expected = sha256 or _announced_hash(response)
    if expected and not _has_hash(content, expected):
        raise TokenizerError(
            f"{target.name} from {host_of(url)} failed its hash check and was not kept. "
            "Try again, or check the mirror or proxy."
        )
    with atomic_write(target) as stream:
        stream.write(content)


def _receive(response: requests.Response, name: str, progress: Progress) -> bytes:
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() else None
    deadline = time.monotonic() + TOTAL_SECONDS
    content = bytearray()
    progress(name, 0, total)
    for chunk in response.iter_content(_CHUNK_BYTES):
        content += chunk
        if max(len(content), total or 0) > MAX_TOKENIZER_BYTES:
            raise TokenizerError(f"{name} is over the {megabytes(MAX_TOKENIZER_BYTES)} limit.")
        if time.monotonic() > deadline:
            raise requests.Timeout
        progress(name, len(content), total)
    return bytes(content)


def _describe_failure(error: requests.RequestException, host: str) -> str:
    # A timeout in the middle of a body arrives as a ConnectionError.
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"The download from {host} timed out."
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return f"The download from {host} was cut short."
    if isinstance(error, requests.exceptions.SSLError):
        return f"The certificate of {host} is not trusted."
    return f"{host} cannot be reached; this computer may be offline."


def _announced_hash(response: requests.Response) -> str | None:
    # Only the Hub's own answer: the storage that it redirects to has ETags of another kind.
    headers = (response.history[0] if response.history else response).headers
    etag = headers.get("X-Linked-Etag") or response.headers.get("ETag", "")
    found = re.fullmatch(r'(?:W/)?"?([0-9a-f]{40}|[0-9a-f]{64})"?', etag)
    from_hub = "X-Linked-Etag" in headers or "X-Repo-Commit" in response.headers
    return found[1] if found and from_hub else None


def _has_hash(content: bytes, expected: str) -> bool:
    if len(expected) == 40:  # Small Hub files go by their git object name.
        return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == expected
    return hashlib.sha256(content).hexdigest() == expected
