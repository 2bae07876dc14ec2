"""A model's input embeddings, from a folder or the Hub, without the rest of its weights."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tokviz._limits import MAX_TOKENIZER_BYTES
from tokviz.errors import InputError, TokvizError, brief
from tokviz.files import settings
from tokviz.files.download import Progress, no_progress
from tokviz.files.remote import MissingFileError, NotAllowedError, RemoteFile, atomic_write
from tokviz.files.tensors import (
    Floats,
    Header,
    Matrix,
    Tensor,
    are_same_values,
    holds_floats,
    lone_header,
    read_header,
    shape_in,
    tensor_in,
)
from tokviz.files.text import read_bytes
from tokviz.files.tying import declared_tying, input_name, output_name, same_shaped_name

KEPT_AS = "embeddings.safetensors"
_SINGLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_USUAL_OUTPUT = "lm_head.weight"
_SAMPLED_PLACES = 8
_SAMPLED_BYTES = 4_096

ReadTying = Callable[[Mapping[str, Any]], bool | None]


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
    """A model's files, which are read in parts."""

    lack = f"It has no {_SINGLE}."

    def __init__(self) -> None:
        self._headers: dict[str, tuple[Header, int]] = {}
        self.sizes: dict[str, int] = {}
        """`read` notes here the size that each file had when it was first read."""

    @abstractmethod
    def small_file(self, name: str) -> Path | None: ...

    @abstractmethod
    def read(self, name: str, start: int, stop: int) -> bytes:
        """It raises `MissingFileError` where there is no such file."""

    @abstractmethod
    def _compared_rows(self, tensor: Tensor) -> list[range]:
        """Two matrices must agree in these rows to count as one."""

    def config(self) -> dict[str, Any]:
        """A multimodal model's text settings are moved to the top level."""
        config = self._json("config.json")
        return {**_text_settings(config), **config}

    def plan(self, ids: int | None = None, read_tying: ReadTying = declared_tying) -> Plan:
        """`ids` is the size of the vocabulary, if known. It tells two embedding matrices apart."""
        self._headers.clear()
        self.sizes.clear()
        config, files = self._json("config.json"), self._files_by_tensor()
        name = input_name(files, partial(self._shape, files), ids or _stated_ids(config))
        declared = read_tying(config)
        # Of two tied matrices, some writers keep only the output layer.
        if name is None and declared and _USUAL_OUTPUT in files:
            name = _USUAL_OUTPUT
        if name is None and (config.get("quantization_config") or config.get("quantization")):
            raise InputError("Its embeddings are quantized. Use the model's original weights.")
        if name is None:
            raise InputError(
                "None of its tensors has a usual name for token embeddings. Is it a text model?"
            )
        tensor = self._tensor(files, name)
        is_tied = self._is_tied(files, name, declared)
        return Plan(files[name], tensor, is_tied, self.sizes[files[name]])

    def _is_tied(self, files: dict[str, str], name: str, declared: bool | None) -> bool:
        """Whatever the settings say, transformers does not tie two matrices that differ."""
        if declared is False:
            return False
        shape_of = partial(self._shape, files)
        output = output_name(files, shape_of, name)
        if output is None and declared is None:
            output = same_shaped_name(files, shape_of, name)
        if output is None:
            return True
        if not holds_floats(self._header(files[output])[0], output):
            return bool(declared)  # A quantized layer cannot be compared.
        return shape_of(output) == shape_of(name) and self._are_same(files, name, output)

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
        if file not in self._headers:
            self._headers[file] = read_header(partial(self.read, file), file)
        return self._headers[file]

    def _shape(self, files: dict[str, str], name: str) -> tuple[int, ...]:
        return shape_in(self._header(files[name])[0], name)

    def _tensor(self, files: dict[str, str], name: str) -> Tensor:
        header, start = self._header(files[name])
        tensor = tensor_in(header, name, start)
        if tensor.start + tensor.size > self.sizes[files[name]]:
            raise InputError(f"{brief(files[name])} is cut short. Get it again.")
        return tensor

    def _are_same(self, files: dict[str, str], first: str, second: str) -> bool:
        one, other = self._tensor(files, first), self._tensor(files, second)

        def values(tensor: Tensor, rows: range) -> Floats:
            start, size = tensor.start + rows.start * tensor.row_bytes, len(rows) * tensor.row_bytes
            return tensor.values(self.read(files[tensor.name], start, start + size))

        return all(
            are_same_values(values(one, rows), values(other, rows), {one.dtype, other.dtype})
            for rows in self._compared_rows(one)
        )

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


def _text_settings(config: dict[str, Any]) -> dict[str, Any]:
    text_config = config.get("text_config")
    return text_config if isinstance(text_config, dict) else {}


def _stated_ids(config: dict[str, Any]) -> int | None:
    """Where a size for text is given, the plain `vocab_size` counts sounds or pictures."""
    sizes = (
        _text_settings(config).get("vocab_size"),
        config.get("text_vocab_size"),
        config.get("vocab_size"),
    )
    return next((size for size in sizes if isinstance(size, int)), None)


class _Folder(_Source):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder

    def small_file(self, name: str) -> Path | None:
        return self._folder / name if (self._folder / name).is_file() else None

    def read(self, name: str, start: int, stop: int) -> bytes:
        try:
            self.sizes.setdefault(name, (self._folder / name).stat().st_size)
            with (self._folder / name).open("rb") as stream:
                stream.seek(start)
                return stream.read(stop - start)
        except OSError as error:
            raise MissingFileError(f"Cannot read {brief(name)}: {error.strerror}.") from error

    def _compared_rows(self, tensor: Tensor) -> list[range]:
        return tensor.block_rows()

    def _other_files(self) -> dict[str, str]:
        # On some disks and in archives, macOS puts a ._NAME file beside each file.
        files = sorted(path.name for path in self._folder.glob("[!.]*.safetensors"))
        return {name: f for f in files for name in self._header(f)[0]} or super()._other_files()


def in_folder(folder: Path, ids: int | None = None) -> Embeddings:
    plan = _Folder(folder).plan(ids)
    return Embeddings(Matrix(folder / plan.file, plan.tensor), plan.is_tied)


class HubModel(_Source):
    lack = f"It has no {_SINGLE}, or there is no such model."

    def __init__(self, repo: str, revision: str = "main") -> None:
        super().__init__()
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
        except NotAllowedError as error:  # It must not be taken for a missing file.
            raise InputError(str(error)) from None
        self.sizes.setdefault(name, pieces[0][1])
        return b"".join(piece for piece, _ in pieces)

    def _compared_rows(self, tensor: Tensor) -> list[range]:
        """Only a sample is compared, since all the rows would double the download."""
        count = min(tensor.rows, max(1, _SAMPLED_BYTES // tensor.row_bytes))
        firsts = np.linspace(0, tensor.rows - count, _SAMPLED_PLACES, dtype=int)
        return [range(first, first + count) for first in np.unique(firsts).tolist()]

    def kept(self) -> Embeddings | None:
        """An earlier download that is still whole."""
        with suppress(TokvizError, OSError, KeyError, TypeError, ValueError):
            if path := self._file(KEPT_AS).find():
                header, start = read_header(partial(_Folder(path.parent).read, KEPT_AS), KEPT_AS)
                (name,) = header.keys() - {"__metadata__"}
                tensor = tensor_in(header, name, start)
                if tensor.start + tensor.size == path.stat().st_size:
                    return Embeddings(
                        Matrix(path, tensor), header["__metadata__"]["tied"] == "true"
                    )
        return None

    def download(self, plan: Plan, progress: Progress) -> Embeddings:
        """The tensor is kept as a safetensors file of its own, whole or not at all."""
        tensor, done = plan.tensor, 0
        target = self._file(KEPT_AS).cache_path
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
