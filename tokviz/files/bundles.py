"""Several files as one input: chosen together, in a folder, or in a ZIP archive."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tokviz._limits import MAX_TRANSLATION_BYTES, MAX_TRANSLATION_FILES, check_size
from tokviz._wording import listing
from tokviz.errors import InputError, brief
from tokviz.files.text import read_bytes

_ZIP = b"PK\x03\x04"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
# These files often lie beside the texts in a folder, but are not among them.
_CLUTTER = re.compile(r"(readme|licen[cs]e|changelog)(\.txt|\.md)?|thumbs\.db|desktop\.ini|icon\r")


class File(NamedTuple):
    name: str
    """It includes the folders, separated by slashes."""
    content: bytes


def is_workbook(file: File) -> bool:
    if not file.content.startswith(_ZIP):
        return file.content.startswith(_OLD_WORKBOOK)
    with _opened(file) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def from_paths(paths: Sequence[Path]) -> list[File]:
    found: dict[Path, str] = {}
    for path in paths:
        if not path.is_dir():
            found[path] = f"{path.resolve().parent.name}/{path.name}"
            continue
        for inner in sorted(path.rglob("*")):
            name = inner.relative_to(path).as_posix()
            if inner.is_file() and not _is_clutter(name):
                found[inner] = name
    _check_amount(len(found), sum(path.stat().st_size for path in found if path.is_file()))
    return [File(name, read_bytes(path, MAX_TRANSLATION_BYTES)) for path, name in found.items()]


def unpacked(files: Sequence[File]) -> tuple[list[File], list[str]]:
    """Replace each archive by its files, and also return the names of the clutter left out.

    All sizes are checked before anything is inflated.
    """
    wanted = [file for file in files if len(files) == 1 or not _is_clutter(file.name)]
    clutter = [file.name for file in files if len(files) > 1 and _is_clutter(file.name)]
    count, size = len(wanted), 0
    for file in wanted:
        if not file.content.startswith(_ZIP):
            size += len(file.content)
            continue
        with _opened(file) as archive:
            count += len(_wanted_entries(archive))
            size += sum(entry.file_size for entry in archive.infolist())
            check_size(size, MAX_TRANSLATION_BYTES, f"Unpacked, {short_name(file)}")
    _check_amount(count, size)
    found = []
    for file in wanted:
        if not file.content.startswith(_ZIP) or is_workbook(file):
            found.append(file)
            continue
        with _opened(file) as archive:
            if "[Content_Types].xml" in archive.namelist():
                if len(wanted) == 1:
                    raise InputError(f"{short_name(file)} is an Office file, but not a workbook.")
                found.append(file)
                continue
            folder, entries = file.name.removesuffix(".zip"), _wanted_entries(archive)
            found += [File(f"{folder}/{name}", archive.read(name)) for name in sorted(entries)]
            clutter += [name for name in _entries(archive) if name not in entries]
    return found, [brief(PurePosixPath(name).name, 60) for name in clutter]


def _entries(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if not name.endswith("/")]


def _wanted_entries(archive: zipfile.ZipFile) -> set[str]:
    names = _entries(archive)
    return {name for name in names if len(names) == 1 or not _is_clutter(name)}


def clutter_notes(names: Sequence[str]) -> list[str]:
    note = f"Left out, as hidden files or notes about the others: {listing(names)}."
    return [note] if names else []


def short_name(file: File) -> str:
    return brief(PurePosixPath(file.name).name, 60)


def _is_clutter(name: str) -> bool:
    path = PurePosixPath(name.lower())
    is_hidden = any(part.startswith((".", "__macosx", "~$")) for part in path.parts)
    return is_hidden or bool(_CLUTTER.fullmatch(path.name))


def _check_amount(files: int, size: int) -> None:
    if files > MAX_TRANSLATION_FILES:
        raise InputError(f"There are over {MAX_TRANSLATION_FILES:,} files. Use fewer.")
    check_size(size, MAX_TRANSLATION_BYTES, "The set of files")


@contextmanager
def _opened(file: File) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(
            f"{short_name(file)} is damaged, cut short or locked with a password. Save it again."
        ) from error
