"""`tokviz fetch`."""

import argparse
import shlex
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tokviz._wording import megabytes, plural
from tokviz.cli import loading
from tokviz.errors import TokvizError, brief
from tokviz.files import chat_settings
from tokviz.files.checkpoints import KEPT_AS
from tokviz.files.kit import Kit
from tokviz.files.remote import HUB_REPO, RemoteFile
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import KEPT_FILES, load_named


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put the files")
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
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    loading.mute_native_libraries()
    kit = Kit(arguments.folder.expanduser(), loading.download_progress)
    failures, left_out = 0, []
    for title, fetch, is_needed in _errands(kit, arguments):
        try:
            fetch()
        except TokvizError as error:
            loading.status("")
            failures += is_needed
            left_out.append(title)
            print(
                f"{'FAILED' if is_needed else 'left out'}  {title}: {brief(error, 500)}",
                file=sys.stderr,
            )
        else:
            loading.status("")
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
    print(f"TOKVIZ_DATA_DIR={shlex.quote(str(arguments.folder))} tokviz --offline")


def _errands(
    kit: Kit, arguments: argparse.Namespace
) -> Iterator[tuple[str, Callable[[], None], bool]]:
    """Each with whether the folder is incomplete without it."""
    from tokviz.analysis.glitch.subject import BUILT_IN

    for entry in catalogue.listed():
        for file in entry.files:
            yield entry.name, partial(kit.add, file), True
        if (config := entry.chat_file) and config.sha256:
            yield f"{entry.name}'s chat template", partial(kit.add, config), True
        elif config:  # In a repository that is not pinned, and that some mirrors lack.
            yield f"{entry.name}'s chat template", partial(_template, kit, config.repo or ""), False
    for name in arguments.model:
        yield brief(name), partial(_model, kit, name), True
    if arguments.flores:
        yield "FLORES-200", kit.add_flores, True
    for name in dict.fromkeys([*BUILT_IN, *arguments.model]) if arguments.embeddings else ():
        yield f"{brief(name)}'s embeddings", partial(_embeddings, kit, name), True


def _template(kit: Kit, repo: str) -> None:
    if not kit.has(RemoteFile(chat_settings.KEPT_FILES[-1], repo=repo)):
        chat_settings.on_the_hub(RemoteFile(chat_settings.CONFIG, repo=repo))
        kit.add_found(repo, chat_settings.KEPT_FILES)


def _model(kit: Kit, name: str) -> None:
    if catalogue.find(name):
        return
    if not (
        HUB_REPO.fullmatch(name) and any(kit.has(RemoteFile(f, repo=name)) for f in KEPT_FILES)
    ):
        load_named(name, loading.download_progress)
        kit.add_found(name, KEPT_FILES)
    _template(kit, name)


def _embeddings(kit: Kit, name: str) -> None:
    from tokviz.analysis.glitch.subject import source_of

    source = source_of(name)
    if not kit.has(RemoteFile(KEPT_AS, repo=source.repo)):
        hub = source.hub
        if hub.kept() is None:
            hub.download(hub.plan(), loading.download_progress)
        kit.add_found(source.repo, ["config.json", KEPT_AS])
