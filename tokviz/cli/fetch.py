"""`tokviz fetch`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial

from tokviz._wording import megabytes, plural
from tokviz.cli.shells import command_lines
from tokviz.errors import TokenizerError, TokvizError, brief
from tokviz.files import chat_settings, checkpoints
from tokviz.files.kit import Kit
from tokviz.files.paths import typed_path
from tokviz.files.remote import HUB_REPO, RemoteFile
from tokviz.runtime import terminal
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import KEPT_FILES, load_named, load_named_or_path


class _NoTemplateError(TokenizerError):
    """Many models have no chat template, so this is no failure."""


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
    kit = Kit(arguments.folder, terminal.download_progress)
    failures, left_out = 0, []
    for title, fetch, is_needed in _errands(kit, arguments):
        try:
            fetch()
        except TokvizError as error:
            terminal.status("")
            has_failed = is_needed and not isinstance(error, _NoTemplateError)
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
    size = sum(path.stat().st_size for path in kit.folder.rglob("*") if path.is_file())
    built_in = [entry.name for entry in catalogue.listed() if not entry.files]
    print(f"\nPart of tokviz already: {', '.join(built_in)}.")
    if left_out:
        print(f"Not to be had, so missing offline: {', '.join(left_out)}.")
    print(f"The folder holds {megabytes(size)}. With no network, run:")
    print(*command_lines("--offline", "--data-dir", str(kit.folder)), sep="\n")


def _errands(
    kit: Kit, arguments: argparse.Namespace
) -> Iterator[tuple[str, Callable[[], None], bool]]:
    """Each with whether the folder is incomplete without it."""
    from tokviz.models.weights import BUILT_IN

    named = {name: catalogue.find(name) for name in arguments.model}
    entries = {entry.name: entry for entry in (*catalogue.listed(), *named.values()) if entry}
    for entry in entries.values():
        if entry.files:
            yield entry.name, partial(kit.add, *entry.files), True
        if (config := entry.chat_file) and config.sha256:
            yield f"{entry.name}'s chat template", partial(kit.add, config), True
        elif config:  # In a repository that is not pinned, and that some mirrors lack.
            yield f"{entry.name}'s chat template", partial(_template, kit, config.repo or ""), False
    for name in (name for name, entry in named.items() if not entry):
        yield brief(name), partial(_tokenizer, kit, name), True
        if HUB_REPO.fullmatch(name):
            yield f"{brief(name)}'s chat template", partial(_template, kit, name), True
    if arguments.flores:
        yield "FLORES-200", kit.add_flores, True
    for name in dict.fromkeys([*BUILT_IN, *arguments.model]) if arguments.embeddings else ():
        yield f"{brief(name)}'s embeddings", partial(_embeddings, kit, name), True


def _complete(check: Callable[[], object], gather: Callable[[], object]) -> None:
    """An unpinned file has no hash, so it is ready only if the folder's own copy can be used."""
    try:
        check()
    except TokvizError:
        gather()
        check()


def _template(kit: Kit, repo: str) -> None:
    def check() -> None:
        if not chat_settings.in_folder(kit.folder_of(repo)).templates:
            raise _NoTemplateError(
                f"None was found in {repo}. Either it has none, or it is not served here."
            )

    def gather() -> None:
        chat_settings.on_the_hub(RemoteFile(chat_settings.CONFIG, repo=repo), ask_again=True)
        kit.add_found(repo, chat_settings.KEPT_FILES)

    # The last of the files is copied last, so without it some of the others may be missing.
    if not kit.has(RemoteFile(chat_settings.KEPT_FILES[-1], repo=repo)):
        gather()
        check()
    else:
        _complete(check, gather)


def _tokenizer(kit: Kit, name: str) -> None:
    def check() -> None:
        held = [
            f for f in KEPT_FILES if HUB_REPO.fullmatch(name) and kit.has(RemoteFile(f, repo=name))
        ]
        if not held:
            raise TokenizerError("The folder has no tokenizer for it.")
        for file in held:
            load_named_or_path(kit.folder_of(name) / file)

    def gather() -> None:
        load_named(name, terminal.download_progress)
        kit.add_found(name, KEPT_FILES)

    _complete(check, gather)


def _embeddings(kit: Kit, name: str) -> None:
    from tokviz.models.weights import source_of

    source = source_of(name)

    def gather() -> None:
        hub = source.hub
        if hub.kept() is None:
            hub.download(hub.plan(), terminal.download_progress)
        kit.add_found(source.repo, ["config.json", checkpoints.KEPT_AS])

    _complete(partial(checkpoints.in_folder, kit.folder_of(source.repo)), gather)
