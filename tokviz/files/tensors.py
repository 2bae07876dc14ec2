"""One matrix of a safetensors file: found through the header, and read a block at a time."""

import json
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tokviz._limits import MAX_EMBEDDING_BYTES, MAX_EMBEDDING_ROWS, check_size
from tokviz.errors import InputError, brief

Floats = NDArray[np.float32]
Header = dict[str, Any]

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
# Storing a number in each dtype causes this relative and this absolute error.
_PRECISION = {"F32": (0.0, 0.0), "F16": (2**-10, 2**-24), "BF16": (2**-7, 0.0)}
# The safetensors format sets this limit.
_MAX_HEADER_BYTES = 100_000_000
_MAX_WIDTH = 100_000
_BLOCK_VALUES = 2_000_000


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: str
    rows: int
    width: int
    start: int
    """It is an offset from the start of the file."""

    @property
    def row_bytes(self) -> int:
        return self.width * np.dtype(_STORED_AS[self.dtype]).itemsize

    @property
    def size(self) -> int:
        return self.rows * self.row_bytes

    def block_rows(self) -> list[range]:
        """All its rows, in runs that are small enough to hold in memory."""
        step = max(1, _BLOCK_VALUES // self.width)
        return [range(first, min(first + step, self.rows)) for first in range(0, self.rows, step)]

    def values(self, content: bytes | NDArray[np.uint8]) -> Floats:
        """The numbers that some of its bytes hold."""
        raw = np.frombuffer(content, _STORED_AS[self.dtype])
        # NumPy has no bfloat16, which is the upper half of a float32.
        if self.dtype == "BF16":
            return (raw.astype(np.uint32) << 16).view(np.float32)
        return raw.astype(np.float32, copy=False)


def are_same_values(first: Floats, second: Floats, dtypes: set[str]) -> bool:
    """Values of one dtype must be equal, and those of two may differ by their rounding."""
    if len(dtypes) == 1:
        return np.array_equal(first, second)
    relative, absolute = map(sum, zip(*(_PRECISION[dtype] for dtype in dtypes), strict=True))
    return np.allclose(first, second, rtol=relative, atol=absolute)


def read_header(read: Callable[[int, int], bytes], file: str) -> tuple[Header, int]:
    """The header, and where the data begins. `read` gives the bytes from one place to another."""
    try:
        (length,) = struct.unpack("<Q", read(0, 8))
        header = json.loads(read(8, 8 + length)) if 0 < length <= _MAX_HEADER_BYTES else None
    except (struct.error, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):
        raise InputError(
            f"{brief(file)} is not a safetensors file. It may be damaged, or a Git LFS pointer."
        )
    return header, 8 + length


def shape_in(header: Header, name: str) -> tuple[int, ...]:
    """The shape is empty if the entry is missing or damaged."""
    entry = header.get(name)
    shape = entry.get("shape") if isinstance(entry, dict) else None
    is_sound = isinstance(shape, list) and all(type(each) is int for each in shape)
    return tuple(shape or ()) if is_sound else ()


def holds_floats(header: Header, name: str) -> bool:
    return str(header[name].get("dtype")) in _STORED_AS


def tensor_in(header: Header, name: str, data_start: int) -> Tensor:
    try:
        entry = header[name]
        dtype, (rows, width), (start, stop) = entry["dtype"], entry["shape"], entry["data_offsets"]
        if dtype not in _STORED_AS:
            raise InputError(
                f"Its embeddings are stored as {brief(dtype, 12)}, so it is quantized or unusual. "
                "tokviz reads F32, F16 and BF16: use the model's original weights."
            )
        tensor = Tensor(name, dtype, rows, width, data_start + start)
        is_whole = all(type(each) is int for each in (rows, width, start, stop))
        is_sound = is_whole and start >= 0 and rows > 0 and 0 < width <= _MAX_WIDTH
        is_sound = is_sound and stop - start == tensor.size
    except InputError:
        raise
    except (KeyError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise InputError(f"The header's entry for {brief(name, 60)} is damaged, or is no matrix.")
    check_size(tensor.size, MAX_EMBEDDING_BYTES, "Its embedding matrix")
    if tensor.rows > MAX_EMBEDDING_ROWS:
        raise InputError(f"Its embedding matrix is over the limit of {MAX_EMBEDDING_ROWS:,} rows.")
    return tensor


def lone_header(tensor: Tensor, metadata: dict[str, str]) -> bytes:
    """The opening of a safetensors file that holds this tensor alone."""
    shape, offsets = [tensor.rows, tensor.width], [0, tensor.size]
    entry = {"dtype": tensor.dtype, "shape": shape, "data_offsets": offsets}
    header = json.dumps({"__metadata__": metadata, tensor.name: entry}).encode()
    header += b" " * (-len(header) % 8)
    return struct.pack("<Q", len(header)) + header


@dataclass(frozen=True)
class Matrix:
    """A matrix that stays on disk, and is read a few rows at a time."""

    path: Path
    tensor: Tensor

    def blocks(self) -> Iterator[Floats]:
        for rows in self.tensor.block_rows():
            yield self._read(rows.start, len(rows))

    def take(self, rows: Sequence[int]) -> Floats:
        return np.vstack([self._read(row, 1) for row in rows])

    def _read(self, first: int, count: int) -> Floats:
        tensor = self.tensor
        try:
            start = tensor.start + first * tensor.row_bytes
            content = np.fromfile(self.path, np.uint8, count * tensor.row_bytes, offset=start)
            return tensor.values(content).reshape(count, tensor.width)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{brief(self.path.name)} is cut short or gone. Get it again."
            ) from error
