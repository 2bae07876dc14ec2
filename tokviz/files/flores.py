"""FLORES-200: found as an archive or a folder, or downloaded, and checked by its structure."""

import codecs
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from tokviz._limits import MAX_TRANSLATION_BYTES, check_size
from tokviz._wording import plural
from tokviz.errors import InputError, TokenizerError, brief
from tokviz.files import settings
from tokviz.files.download import Progress
from tokviz.files.remote import RemoteFile
from tokviz.files.text import read_bytes

ARCHIVE = RemoteFile(
    "flores200_dataset.tar.gz",
    url="https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz",
    sha256="b8b0b76783024b85797e5cc75064eb83fc5288b41e9654dabc7be6ae944011f6",
    size=25_585_843,
    purpose="flores",
)
SPLITS = {"dev": 997, "devtest": 1_012}

Files = dict[str, dict[str, bytes]]
"""The keys are a language, then a split. A file is UTF-8, with a line feed after each sentence."""

_COPIES = (ARCHIVE.name, "flores200_dataset", "flores200_dataset.zip", "flores200_dataset.tar")
_MEMBER = re.compile(r"(?:^|[/\\])([a-z]{3}_[A-Z][a-z]{3})\.(dev|devtest)$")
_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


def find_in(folder: Path) -> Path | None:
    """A user's own copy may be repacked, so no hash is asked of it."""
    found = (path for name in _COPIES if (path := folder / name).exists())
    return next(found, None) or (folder if is_copy(folder) else None)


def find() -> Path | None:
    data, cached = settings.data_dir(), settings.cache_dir() / ARCHIVE.name
    return (find_in(data) if data else None) or (cached if cached.exists() else None)


def fetch(progress: Progress) -> Path:
    try:
        return find() or ARCHIVE.fetch(progress)
    except TokenizerError as error:
        raise InputError(f"Cannot get FLORES-200. {error}") from error


def is_copy(path: Path) -> bool:
    """Whether a path is meant as FLORES, and not as other translations."""
    if path.is_dir():
        return any(_in_folder(path))
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as bundle:
                return any(map(_MEMBER.search, bundle.namelist()))
        except _DAMAGED:
            return False
    return path.name.endswith((".tar", ".tar.gz", ".tgz"))


def read(path: Path, *, whole: bool) -> Files:
    """With `whole`, each language must have all 2,009 sentences, as the shipped figures do."""
    files: Files = {}
    try:
        for name, content in _members(path):
            if found := _MEMBER.search(name):
                files.setdefault(found[1], {})[found[2]] = _as_released(content, found[0])
        _check_lengths(files, whole)
    except _DAMAGED as error:
        raise InputError(
            f"{brief(path.name)} cannot be read ({brief(error, 60)}). Get the archive again."
        ) from error
    except InputError as error:
        raise InputError(
            f"{brief(path.name)} is not a sound copy of FLORES-200. {error}"
        ) from error
    return {code: dict(sorted(splits.items())) for code, splits in sorted(files.items())}


def _in_folder(folder: Path) -> Iterator[Path]:
    for pattern in ("*.dev*", "dev*/*.dev*", "*/dev*/*.dev*"):
        yield from (path for path in folder.glob(pattern) if _MEMBER.search(path.name))


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Nothing is unpacked to disk, and sizes are checked before anything is read."""
    total = 0

    def count(size: int) -> None:
        nonlocal total
        total += size
        check_size(total, MAX_TRANSLATION_BYTES, "Unpacked, it")

    if path.is_dir():
        for file in _in_folder(path):
            count(file.stat().st_size)
            yield file.name, read_bytes(file, MAX_TRANSLATION_BYTES)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as bundle:
            count(sum(entry.file_size for entry in bundle.infolist()))
            yield from ((name, bundle.read(name)) for name in bundle.namelist())
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                count(member.size)
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield member.name, stream.read()


def _as_released(content: bytes, name: str) -> bytes:
    """Undo what git or an editor does on Windows. Spaces at line ends are part of the corpus."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{name.lstrip('/')} is not UTF-8.") from error
    if not content.strip():
        raise InputError(f"{name.lstrip('/')} is empty.")
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"


def _check_lengths(files: Files, whole: bool) -> None:
    if not files:
        raise InputError("It has no files such as dev/eng_Latn.dev.")
    model = "eng_Latn" if "eng_Latn" in files else next(iter(files))
    for split, released in SPLITS.items():
        expected = released if whole else files[model].get(split, b"").count(b"\n")
        for code, splits in files.items():
            if (lines := splits.get(split, b"").count(b"\n")) != expected:
                found = f"has {plural(lines, 'line')}" if lines else "is missing"
                raise InputError(f"{code}.{split} {found}, where {expected:,} are expected.")
