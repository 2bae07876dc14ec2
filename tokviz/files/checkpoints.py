"""A model's input embeddings, from a folder or the Hub, without the rest of its weights."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tokviz._limits import MAX_TOKENIZER_BYTES
from tokviz.errors import InputError, TokvizError, brief
from tokviz.files import settings
from tokviz.files.download import Progress, atomic_write, no_progress
from tokviz.files.remote import MissingFileError, NotAllowedError, RemoteFile
from tokviz.files.tensors import Header, Matrix, Tensor, lone_header, read_header, tensor_in
from tokviz.files.text import read_bytes

KEPT_AS = "embeddings.safetensors"
_SINGLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_INPUTS = (
    *("wte", "embed_in", "embed_tokens", "word_embeddings", "shared", "tok_embeddings"),
    *("tokens_embed", "word_embedding", "embeddings", "embedding"),
)
_OUTPUT = re.compile(
    r"(^|\.)(lm_head|embed_out|(lm_head|predictions)\.decoder)\.weight$|^output\.w"
)
_NOT_TEXT = re.compile("vision|visual|audio|image")
_COMPARED_BYTES = 4_096


@dataclass(frozen=True)
class Embeddings:
    matrix: Matrix
    is_tied: bool
    """The same rows also predict the next token."""


@dataclass(frozen=True)
class Plan:
    """Where the embeddings are, known before any of them is read."""

    file: str
    tensor: Tensor
    is_tied: bool
    file_size: int


class _Source(ABC):
    file_size = 0
    """Of the file that was last read from."""
    lack = f"It has no {_SINGLE}."

    @abstractmethod
    def small_file(self, name: str) -> Path | None: ...

    @abstractmethod
    def read(self, name: str, start: int, stop: int) -> bytes:
        """Raises `MissingFileError` where there is no such file."""

    def config(self) -> dict[str, Any]:
        """With a multimodal model's text settings at the top."""
        config = self._json("config.json")
        text_config = config.get("text_config")
        return {**(text_config if isinstance(text_config, dict) else {}), **config}

    def plan(self) -> Plan:
        config = self.config()
        if config.get("quantization_config") or config.get("quantization"):
            raise InputError("It is quantized. Use the model's original weights.")
        files = self._files_by_tensor()
        name = _input_name(files)
        output = next(filter(_OUTPUT.search, files), None)
        is_tied = config.get("tie_word_embeddings")
        if not isinstance(is_tied, bool):  # Some files hold a tied matrix twice.
            is_tied = not output or self._ends(files, output) == self._ends(files, name)
        tensor = self._tensor(files[name], name)
        if tensor.start + tensor.size > self.file_size:
            raise InputError(f"{brief(files[name])} is cut short. Get it again.")
        return Plan(files[name], tensor, is_tied, self.file_size)

    def _json(self, name: str) -> dict[str, Any]:
        path = self.small_file(name)
        try:
            found = json.loads(read_bytes(path, MAX_TOKENIZER_BYTES)) if path else {}
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict):
            raise InputError(f"Its {name} is damaged.")
        return found

    def _header(self, file: str) -> tuple[Header, int]:
        return read_header(partial(self.read, file), file)

    def _tensor(self, file: str, name: str) -> Tensor:
        header, start = self._header(file)
        return tensor_in(header, name, start)

    def _ends(self, files: dict[str, str], name: str) -> list[bytes]:
        tensor = self._tensor(files[name], name)
        size = min(tensor.size, _COMPARED_BYTES)
        starts = (tensor.start, tensor.start + tensor.size - size)
        return [self.read(files[name], start, start + size) for start in starts]

    def _files_by_tensor(self) -> dict[str, str]:
        with suppress(MissingFileError):
            return dict.fromkeys(self._header(_SINGLE)[0], _SINGLE)
        shards = self._json(_INDEX).get("weight_map")
        if shards is None:
            return self._other_files()
        # A name with a folder in it could lead anywhere.
        if not isinstance(shards, dict) or not all(
            re.fullmatch(r"\w[\w.-]*", str(file)) for file in shards.values()
        ):
            raise InputError(f"Its {_INDEX} is damaged.")
        return {name: str(file) for name, file in shards.items()}

    def _other_files(self) -> dict[str, str]:
        raise InputError(
            f"{self.lack} tokviz reads only safetensors, because loading a .bin file can run code."
        )


def _input_name(names: Iterable[str]) -> str:
    for ending in _INPUTS:
        fitting = [
            n for n in names if f".{n}".endswith(f".{ending}.weight") and not _NOT_TEXT.search(n)
        ]
        if fitting:
            return min(fitting, key=len)
    raise InputError(
        "None of its tensors has a usual name for token embeddings. Is it a text model?"
    )


class _Folder(_Source):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def small_file(self, name: str) -> Path | None:
        return self._folder / name if (self._folder / name).is_file() else None

    def read(self, name: str, start: int, stop: int) -> bytes:
        try:
            self.file_size = (self._folder / name).stat().st_size
            with (self._folder / name).open("rb") as stream:
                stream.seek(start)
                return stream.read(stop - start)
        except OSError as error:
            raise MissingFileError(f"Cannot read {brief(name)}: {error.strerror}.") from error

    def _other_files(self) -> dict[str, str]:
        files = sorted(path.name for path in self._folder.glob("*.safetensors"))
        return {name: f for f in files for name in self._header(f)[0]} or super()._other_files()


def in_folder(folder: Path) -> Embeddings:
    plan = _Folder(folder).plan()
    return Embeddings(Matrix(folder / plan.file, plan.tensor), plan.is_tied)


class HubModel(_Source):
    lack = f"It has no {_SINGLE}, or there is no such model."

    def __init__(self, repo: str, revision: str = "main") -> None:
        self._file = partial(RemoteFile, repo=repo, revision=revision, purpose="embeddings")

    def small_file(self, name: str) -> Path | None:
        try:
            return self._file(name).fetch(no_progress)
        except NotAllowedError as error:
            raise InputError(str(error)) from None
        except MissingFileError:
            if settings.is_hub_offline():
                raise InputError(
                    "Its embeddings need a download, and tokviz is in offline mode. Go online once."
                ) from None
            return None

    def read(self, name: str, start: int, stop: int) -> bytes:
        try:
            pieces = list(self._file(name).read_range(start, stop))
        except NotAllowedError as error:  # Or it would be taken for a missing file.
            raise InputError(str(error)) from None
        self.file_size = pieces[0][1]
        return b"".join(piece for piece, _ in pieces)

    def kept(self) -> Embeddings | None:
        """An earlier download that is still whole."""
        with suppress(TokvizError, KeyError, TypeError):
            if path := self._file(KEPT_AS).find():
                source = _Folder(path.parent)
                header, start = read_header(partial(source.read, KEPT_AS), KEPT_AS)
                tensor = tensor_in(header, _input_name(header), start)
                if tensor.start + tensor.size == source.file_size:
                    return Embeddings(
                        Matrix(path, tensor), header["__metadata__"]["tied"] == "true"
                    )
        return None

    def download(self, plan: Plan, progress: Progress) -> Embeddings:
        """The tensor is kept as a safetensors file of its own, whole or not at all."""
        tensor, done = plan.tensor, 0
        target = settings.cache_dir() / self._file(KEPT_AS).relative_path
        opening = lone_header(tensor, {"tied": str(plan.is_tied).lower()})
        with atomic_write(target) as stream:
            stream.write(opening)
            for piece, size in self._file(plan.file).read_range(
                tensor.start, tensor.start + tensor.size
            ):
                if size != plan.file_size:
                    raise InputError("The model changed while it was being read. Try again.")
                done += stream.write(piece)
                progress("the embeddings", done, tensor.size)
        matrix = Matrix(target, replace(tensor, start=len(opening)))
        # A range has no hash to check it by, but garbage is seldom all finite numbers.
        if not all(np.isfinite(block).all() for block in matrix.blocks()):
            target.unlink()
            raise InputError("The download holds values that are not numbers, and was not kept.")
        return Embeddings(matrix, plan.is_tied)
