"""From a name to an engine. A tokenizer that cannot be had is an error, never another tokenizer."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from tokviz._limits import MAX_TOKENIZER_BYTES
from tokviz._wording import joined
from tokviz.errors import TokenizerError, TokvizError, brief
from tokviz.files.download import Progress, no_progress
from tokviz.files.paths import typed_path
from tokviz.files.remote import HUB_REPO, MissingFileError, RemoteFile, atomic_write
from tokviz.files.text import read_bytes
from tokviz.tokenizers import baselines, catalogue, claude_engine, conversion, vendors
from tokviz.tokenizers.catalogue import Entry
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.model_names import base_model, closed_maker, identify, near_models
from tokviz.tokenizers.tokenizer_files import check_opening, from_bytes

Convert = Callable[[Mapping[str, bytes]], bytes]

_BASELINES: dict[str, Callable[[str], Engine]] = {
    "bytes": baselines.BytesEngine,
    "characters": baselines.CharactersEngine,
    "words": baselines.WordsEngine,
    "treebank": baselines.TreebankEngine,
}
_VENDORS = {"llama": vendors.llama, "tekken": vendors.tekken}
_CONVERTED = "tokenizer.converted"
KEPT_FILES = ("tokenizer.json", _CONVERTED)
"""One of them is all that a Hub tokenizer needs later."""


def load_named(
    name: str, progress: Progress = no_progress, convert: Convert = conversion.convert
) -> Engine:
    """A catalogue tokenizer, a model's, or a Hub repository's. Never a path: pages call this."""
    entry = catalogue.find(name)
    if not entry and ("/" not in name or identify(name)) and (maker := closed_maker(name)):
        raise TokenizerError(
            f"No exact count exists for {brief(name, 60)}. {maker.reason} "
            "For an estimate, count a request on Chat or with `tokviz chat`."
        )
    if not entry and not HUB_REPO.fullmatch(name):
        raise TokenizerError(
            f"There is no tokenizer called “{brief(name, 60)}”.{_suggestion(name)} "
            "Use a name from the catalogue, a model’s name or a Hub owner/name."
        )
    try:
        return _from_entry(entry, progress) if entry else _from_hub(name, progress, convert)
    except TokvizError as error:
        hint = "" if entry else _suggestion(name)
        raise TokenizerError(f"Cannot load {brief(name)}. {error}{hint}") from error


def as_path(name: str | Path) -> Path | None:
    """The file or folder that a name stands for. One that exists comes before any model."""
    # `Path.exists` raises for a name that is too long.
    exists = os.path.exists(name)  # noqa: PTH110
    path = typed_path(name)
    if isinstance(name, Path) or name.startswith((".", "/", "~")):
        return path
    if not exists:
        is_name = HUB_REPO.fullmatch(name) or base_model(name) != name or identify(name)
        has_folder = "/" in name and not is_name
        return path if has_folder or name.endswith((".json", ".model", ".txt")) else None
    # A folder that only shares a tokenizer's name, such as one of results, must not hide it.
    is_namesake = path.is_dir() and catalogue.find(name) and not _holds_tokenizer(path)
    return None if is_namesake else path


def shown_name(path: str | Path) -> str:
    """A file's results must not pass for those of the catalogue's tokenizer of the same name."""
    return f"./{path}" if catalogue.find(str(path)) else str(path)


def load_named_or_path(name: str | Path, progress: Progress = no_progress) -> Engine:
    """This is for the command line and Python, where the caller owns the files."""
    if (path := as_path(name)) is None:
        return load_named(str(name), progress)
    try:
        return from_bytes(shown_name(name), _read_folder(path) if path.is_dir() else _read(path))
    except (TokvizError, OSError) as error:
        raise TokenizerError(brief(error, 400)) from error


def _holds_tokenizer(folder: Path) -> bool:
    names = ("tokenizer.json", *conversion.VOCABULARY_FILES)
    return any(os.path.isfile(folder / name) for name in names)  # noqa: PTH113


def _suggestion(name: str) -> str:
    nearest = catalogue.nearest(name)
    near = [nearest] if nearest else []
    is_misspelt_tokenizer = nearest and get_close_matches(name[:100], near, cutoff=0.7)
    if "/" not in name and not is_misspelt_tokenizer:
        near = [*near_models(name, 2), *near]
    return f" Did you mean {joined([*dict.fromkeys(near)], 'or')}?" if near else ""


def _read(path: Path) -> bytes:
    # A model's weights are far over the limit, and its size is not what is wrong with such a file.
    with suppress(OSError), path.open("rb") as stream:
        if stream.seekable():
            check_opening(path.name, stream.read(64))
    return read_bytes(path, MAX_TOKENIZER_BYTES)


def _from_entry(entry: Entry, progress: Progress) -> Engine:
    if entry.loader in _BASELINES:
        return _BASELINES[entry.loader](entry.name)
    if entry.loader == "claude":
        return claude_engine.load(entry)
    path = entry.packaged_path() if entry.packaged else entry.files[0].fetch(progress)
    if entry.loader == "openai":
        engine = vendors.openai(entry, path)
    elif entry.loader in _VENDORS:
        engine = _VENDORS[entry.loader](entry.name, path)
    else:
        engine = from_bytes(entry.name, _read(path))
    engine.separable = entry.separable
    return engine


def _from_hub(repo: str, progress: Progress, convert: Convert) -> Engine:
    converted = RemoteFile(_CONVERTED, repo=repo)
    try:
        path = converted.find() or RemoteFile("tokenizer.json", repo=repo).fetch(progress)
    except MissingFileError:
        files = {}
        for name in conversion.SOURCE_FILES:
            with suppress(MissingFileError):
                files[name] = _read(RemoteFile(name, repo=repo).fetch(progress))
        if files.keys().isdisjoint(conversion.VOCABULARY_FILES):
            raise
        content = convert(files)
        path = converted.cache_path
        with atomic_write(path) as stream:
            stream.write(content)
    return from_bytes(repo, _read(path))


def _read_folder(folder: Path) -> bytes:
    if (folder / "tokenizer.json").is_file():
        return _read(folder / "tokenizer.json")
    present = [name for name in conversion.SOURCE_FILES if (folder / name).is_file()]
    if set(present).isdisjoint(conversion.VOCABULARY_FILES):
        raise TokenizerError(
            f"The folder {brief(folder)} has no tokenizer.json or vocabulary file."
        )
    return conversion.convert({name: _read(folder / name) for name in present})
