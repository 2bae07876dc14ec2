"""A folder that holds all that tokviz would download, to carry to where there is no network."""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from tokviz.errors import InputError, brief
from tokviz.files import flores
from tokviz.files.download import Progress
from tokviz.files.remote import RemoteFile, atomic_write
from tokviz.files.writing import PARTIAL_FILES, is_same_file

_ADVICE = "Is the drive full, or read-only?"


class Kit:
    """A file appears in it whole or not at all, so a second run need only fetch what is missing."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self.folder = folder
        self._progress = progress
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # What a run that was killed left half written.
            for pattern in (PARTIAL_FILES, f"hub/**/{PARTIAL_FILES}"):
                for leftover in folder.glob(pattern):
                    leftover.unlink()
        except OSError as error:
            raise InputError(f"Cannot write in {brief(folder)}: {error.strerror}.") from error

    def has(self, file: RemoteFile) -> bool:
        return file.is_intact(self.folder / file.relative_path)

    def folder_of(self, repo: str) -> Path:
        return self.folder / RemoteFile("", repo=repo).relative_path

    def add(self, *files: RemoteFile) -> None:
        for file in files:
            if not self.has(file):
                self._copy(file.fetch(self._progress), self.folder / file.relative_path)

    def add_found(self, repo: str, names: Sequence[str]) -> None:
        """Those of a repository's files that using it has left on this computer."""
        for name in names:
            if source := RemoteFile(name, repo=repo).find():
                self._copy(source, self.folder_of(repo) / name)

    def add_flores(self) -> None:
        if present := flores.find_in(self.folder):
            try:
                flores.read(present, whole=True)
            except InputError as error:  # It may be the user's own copy, so it is not replaced.
                raise InputError(f"{error} Move it out of the folder to get a new one.") from error
            return
        source = flores.fetch(self._progress)
        files = flores.read(source, whole=True)
        if source.is_file():
            self._copy(source, self.folder / source.name)
            return
        with (
            atomic_write(self.folder / "flores200_dataset.zip", _ADVICE) as stream,
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for code, splits in files.items():
                for split, content in splits.items():
                    archive.writestr(f"{split}/{code}.{split}", content)

    def _copy(self, source: Path, target: Path) -> None:
        if is_same_file(source, target):  # The folder is also the data folder, or the cache.
            return
        with (
            atomic_write(target, _ADVICE) as stream,
            source.open("rb") as content,
        ):
            shutil.copyfileobj(content, stream)
