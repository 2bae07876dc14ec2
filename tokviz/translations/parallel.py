"""Holds the same sentences in several languages, and reads FLORES and the phrasebook as such."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tokviz._paths import read_toml
from tokviz._wording import listing
from tokviz.errors import InputError, brief
from tokviz.files import flores
from tokviz.translations.registry import ENGLISH, Language, known

# Sentences are joined by this byte, which is never in UTF-8. One string for a column is far cheaper
# to keep, and to send to a worker, than a string for each sentence.
_SEPARATOR = b"\xff"
ENOUGH_SENTENCES = 30


@dataclass(frozen=True)
class Parallel:
    languages: dict[str, Language]
    columns: dict[str, bytes]
    """Each language has its packed sentences in the same order. A missing one is empty."""
    rows: int
    notes: tuple[str, ...] = ()
    """These tell the user what was assumed in reading the text."""

    @property
    def size(self) -> int:
        return sum(map(len, self.columns.values()))

    @cached_property
    def has_gaps(self) -> bool:
        return any(
            2 * _SEPARATOR in column or _SEPARATOR in (column[:1], column[-1:])
            for column in self.columns.values()
        )

    def sentence(self, code: str, row: int) -> str:
        return self.columns[code].split(_SEPARATOR, row + 1)[row].decode()


def pack(sentences: Iterable[bytes]) -> bytes:
    return _SEPARATOR.join(sentences)


def unpack(column: bytes) -> list[str]:
    return [sentence.decode() for sentence in column.split(_SEPARATOR)]


def portions(column: bytes, size: int) -> Iterator[slice]:
    """Cuts a packed column between sentences, into slices of about `size` bytes."""
    start = 0
    while (cut := column.find(_SEPARATOR, start + size)) >= 0:
        yield slice(start, cut)
        start = cut + 1
    yield slice(start, len(column))


def read_flores(path: Path, *, whole: bool) -> Parallel:
    """With `whole`, the copy must have every language and sentence of the shipped figures."""
    files = flores.read(path, whole=whole)
    if whole and (lacking := sorted(known().keys() - files.keys())):
        raise InputError(
            f"{brief(path.name)} is not a whole copy of FLORES-200: it lacks {listing(lacking)}."
        )
    return from_flores({code: files.pop(code) for code in (known() if whole else list(files))})


def from_flores(files: flores.Files) -> Parallel:
    """Takes each language out of `files` as it goes, so that the corpus is never held twice."""
    columns = {
        code: b"".join(files.pop(code).values())[:-1].replace(b"\n", _SEPARATOR)
        for code in list(files)
    }
    languages = {code: known().get(code, Language(code, code)) for code in columns}
    return Parallel(languages, columns, next(iter(columns.values())).count(_SEPARATOR) + 1)


@cache
def phrasebook() -> Parallel:
    """A model translated these sentences, so they are only shown and never give a figure."""
    table = read_toml("shared/phrasebook.toml")
    columns = {code: pack(map(str.encode, sentences)) for code, sentences in table.items()}
    return Parallel({code: known()[code] for code in table}, columns, len(table[ENGLISH]))
