"""The lessons on offer: the built-in ones, and the teacher's own."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tokviz._paths import ASSETS
from tokviz.errors import InputError, brief
from tokviz.features.lessons.lesson_file import Lesson, read_lesson
from tokviz.files import settings
from tokviz.runtime.questions import Answer, Engines
from tokviz.tokenizers.engine import caveats_of

_ORDER_PREFIX = re.compile(r"^\d+[-_ .]+(?=.)")
_OTHER_FORMATS = (".yaml", ".yml", ".json", ".toml.txt")


class Entry(NamedTuple):
    lesson: Lesson
    file: str
    is_own: bool


class Library(NamedTuple):
    entries: dict[str, Entry]
    problems: list[str]

    def get(self, key: str) -> Entry:
        if key not in self.entries:
            raise InputError(f"There is no lesson called “{brief(key, 60)}”.")
        return self.entries[key]


@lru_cache(maxsize=256)
def _read(path: Path, version: tuple[int, int]) -> tuple[Lesson, list[str]]:
    """The lesson, and a mistake in it that still lets it open."""
    try:
        return read_lesson(path), []
    except InputError as error:
        return read_lesson(path, strict=False), [str(error)]


def _files(folder: Path) -> Iterator[Path]:
    def in_order(path: Path) -> tuple[int, str]:
        return int(found[0]) if (found := re.match(r"\d+", path.name)) else 0, path.name

    return (p for p in sorted(folder.iterdir(), key=in_order) if not p.name.startswith((".", "~")))


def library(own: Path | None = None) -> Library:
    """Read anew when a file changes, so that a teacher can edit while the server runs."""
    found = Library({}, [])
    _add(found, ASSETS / "lessons", is_own=False)
    if folder := own or settings.lessons_dir():
        try:
            _add(found, folder, is_own=True)
        except OSError as error:
            found.problems.append(
                f"The lessons in {brief(folder.name)} cannot be read: {error.strerror}."
            )
    return found


def _add(found: Library, folder: Path, *, is_own: bool) -> None:
    """A teacher's lesson takes the place of a built-in one of the same name."""
    for path in _files(folder):
        name, key = brief(path.name), _ORDER_PREFIX.sub("", path.stem)
        if path.name.lower().endswith(_OTHER_FORMATS):
            found.problems.append(f"{name}: a lesson is a TOML file, whose name ends in .toml.")
        if path.suffix.lower() != ".toml" or not path.is_file():
            continue
        if key in found.entries and found.entries[key].is_own:
            found.problems.append(
                f"{name}: {found.entries[key].file} is already called “{brief(key)}”."
            )
            continue
        try:
            state = path.stat()
            lesson, mistakes = _read(path, (state.st_mtime_ns, state.st_size))
            found.entries[key] = Entry(lesson, name, is_own)
            found.problems.extend(mistakes)
        except InputError as error:
            found.problems.append(str(error))


def answer_to(entry: Entry, index: int, engines: Engines) -> Answer:
    question = entry.lesson.step[index].question
    try:
        answer = question.answer(engines)
    except InputError as error:
        raise InputError(f"{entry.file}, step {index + 1}, question: {error}") from error
    caveats = caveats_of(engines[name] for name in question.tokenizer_names)
    return replace(answer, working=". ".join([answer.working, *caveats]))
