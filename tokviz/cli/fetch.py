"""`tokviz fetch`: names go in, and out comes a folder with all that they need offline."""

import argparse
import re
import shlex
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from tokviz._wording import megabytes, plural
from tokviz.errors import InputError, TokenizerError, TokvizError, brief
from tokviz.files import chat_settings, checkpoints, flores
from tokviz.files.paths import typed_path
from tokviz.files.remote import HUB_REPO, RemoteFile, atomic_write
from tokviz.files.writing import PARTIAL_FILES, is_same_file
from tokviz.runtime import terminal
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.claude_engine import lacks_ctok
from tokviz.tokenizers.loading import KEPT_FILES, load_named, load_named_or_path

_ADVICE = "Is the drive full, or read-only?"
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")


class _NoTemplateError(TokenizerError):
    """Many models have no chat template, so this is no failure."""


class OfflineBundle:
    """The folder. A file appears in it whole or not at all, so a second run fetches the rest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # A run that was killed may have left half-written files.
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
                self._copy(file.fetch(terminal.download_progress), self.folder / file.relative_path)

    def add_found(self, repo: str, names: Sequence[str]) -> None:
        """Copy those of the named files that loading the model has left on this computer."""
        for name in names:
            file, target = RemoteFile(name, repo=repo), self.folder_of(repo) / name
            if source := file.find():
                self._copy(source, target)
            elif target.is_file() and not self.has(file):  # It is a login page, saved by mistake.
                target.unlink()

    def add_flores(self) -> None:
        if present := flores.find_in(self.folder):
            try:
                flores.read(present, whole=True)
            except InputError as error:  # It may be the user's own copy, so it is not replaced.
                raise InputError(f"{error} Move it out of the folder to get a new one.") from error
            return
        source = flores.fetch(terminal.download_progress)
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
        with atomic_write(target, _ADVICE) as stream, source.open("rb") as content:
            shutil.copyfileobj(content, stream)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=typed_path, metavar="DIR", help="where to put the files")
    parser.add_argument("--flores", action="store_true", help="add FLORES-200's sentences")
    parser.add_argument(
        "--embeddings",
        action="store_true",
        help="add those of the built-in models and of each --model",
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="NAME",
        help="add a Hub owner/name's tokenizer and chat template. Repeat it for more",
    )


def run(arguments: argparse.Namespace) -> None:
    bundle = OfflineBundle(arguments.folder)
    failures, left_out = 0, []
    for title, fetch in _steps(bundle, arguments):
        try:
            fetch()
        except TokvizError as error:
            terminal.status("")
            has_failed = not isinstance(error, _NoTemplateError)
            failures += has_failed
            left_out.append(title)
            print(
                f"{'FAILED' if has_failed else 'left out'}  {title}: {brief(error, 500)}",
                file=sys.stderr,
            )
        else:
            terminal.status("")
            print(f"ready  {title}", flush=True)
    if failures:
        raise TokvizError(
            f"{plural(failures, 'item')} could not be fetched. Run it again to go on."
        )
    size = sum(path.stat().st_size for path in bundle.folder.rglob("*") if path.is_file())
    built_in = [
        entry.name for entry in catalogue.listed() if not (entry.files or lacks_ctok(entry.name))
    ]
    print(f"\nPart of tokviz already: {', '.join(built_in)}.")
    if left_out:
        print(f"Not to be had, so missing offline: {', '.join(left_out)}.")
    print(f"The folder holds {megabytes(size)}. With no network, run:")
    print(*command_lines("--offline", "--data-dir", str(bundle.folder)), sep="\n")


def _program() -> str:
    """In a checkout, the command is usually not on PATH, and is called by its own path."""
    called = Path(sys.argv[0]).absolute()
    if called.stem == "tokviz" and called.is_relative_to(Path.cwd()) and not shutil.which("tokviz"):
        return str(called.relative_to(Path.cwd()))
    return "tokviz"


def command_lines(*arguments: str) -> list[str]:
    """Quotes a line to paste, or one each for cmd and PowerShell if no quoting suits both."""
    words = [_program(), *arguments]
    if sys.platform != "win32":
        return [shlex.join(words)]
    line = " ".join(word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in words)
    escaped = re.sub(r"[$`]", r"`\g<0>", line)
    return [line] if escaped == line else [line, "or, in PowerShell:", escaped]


def _steps(
    bundle: OfflineBundle, arguments: argparse.Namespace
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Each step is a title and the work."""
    from tokviz.models.weights import BUILT_IN

    named = {name: catalogue.find(name) for name in arguments.model}
    entries = {entry.name: entry for entry in (*catalogue.listed(), *named.values()) if entry}
    for entry in entries.values():
        if entry.files:
            yield entry.name, partial(bundle.add, *entry.files)
        if entry.chat_file:
            yield f"{entry.name}'s chat template", partial(bundle.add, entry.chat_file)
    for name in (name for name, entry in named.items() if not entry):
        yield brief(name), partial(_tokenizer, bundle, name)
        if HUB_REPO.fullmatch(name):
            yield f"{brief(name)}'s chat template", partial(_template, bundle, name)
    if arguments.flores:
        yield "FLORES-200", bundle.add_flores
    for name in dict.fromkeys([*BUILT_IN, *arguments.model]) if arguments.embeddings else ():
        yield f"{brief(name)}'s embeddings", partial(_embeddings, bundle, name)


def _complete(check: Callable[[], object], gather: Callable[[], object]) -> None:
    """An unpinned file has no hash, so it is ready only if the folder's own copy can be used."""
    try:
        check()
    except TokvizError:
        gather()
        check()


def _template(bundle: OfflineBundle, repo: str) -> None:
    def check() -> None:
        if not chat_settings.in_folder(bundle.folder_of(repo)).templates:
            raise _NoTemplateError(
                f"None was found in {repo}. Either it has none, or it is not served here."
            )

    def gather() -> None:
        chat_settings.on_the_hub(RemoteFile(chat_settings.CONFIG, repo=repo), ask_again=True)
        bundle.add_found(repo, chat_settings.KEPT_FILES)

    # The marker is copied last, so without it some of the other files may be missing.
    if bundle.has(RemoteFile(chat_settings.ASKED, repo=repo)):
        _complete(check, gather)
    else:
        gather()
        check()


def _tokenizer(bundle: OfflineBundle, name: str) -> None:
    def check() -> None:
        held = [file for file in KEPT_FILES if bundle.has(RemoteFile(file, repo=name))]
        if not held or not HUB_REPO.fullmatch(name):
            raise TokenizerError("The folder has no tokenizer for it.")
        for file in held:
            load_named_or_path(bundle.folder_of(name) / file)

    def gather() -> None:
        load_named(name, terminal.download_progress)
        bundle.add_found(name, KEPT_FILES)

    _complete(check, gather)


def _embeddings(bundle: OfflineBundle, name: str) -> None:
    from tokviz.models.weights import source_of

    source = source_of(name)

    def gather() -> None:
        hub = source.hub
        if hub.kept() is None:
            hub.download(hub.plan(), terminal.download_progress)
        bundle.add_found(source.repo, ["config.json", checkpoints.KEPT_AS])

    _complete(partial(checkpoints.in_folder, bundle.folder_of(source.repo)), gather)
