"""The part of each file's path that names its language, decided for all the files together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tokviz.files.translations.naming import recognize, without_filler

_SUFFIX = re.compile(r"\.(txt|md|jsonl?|arb|pot?|csv|tsv|xlsx?|dev|devtest)$", re.IGNORECASE)
_WORD = re.compile(r"[^-_. ]+")
# The end of `app_zh_Hant_TW` or `messages.pt-BR`, or else the last word.
_TAIL = re.compile(r"[^-_. ]+(?:[-_][A-Z][a-z]{3})?(?:[-_]r?(?:[A-Z]{2}|\d{3}))?$")

_Slot = tuple[str, int]
_Span = tuple[int, int]


class Label(NamedTuple):
    language: str
    rest: str
    """The path without it. Files that translate each other have the same."""


def _slots(path: str) -> dict[_Slot, _Span]:
    """Where a language may stand, likeliest first."""
    *folders, name = [found.span() for found in re.finditer("[^/]+", path)] or [(0, 0)]
    slots: dict[_Slot, _Span] = {("name", 0): name}
    slots |= {("parent", depth): span for depth, span in enumerate(reversed(folders))}
    slots |= {("folder", depth): span for depth, span in enumerate(folders)}
    if tail := _TAIL.search(path, name[0]):
        slots["tail", 0] = tail.span()
    words = [found.span() for found in _WORD.finditer(path, name[0])]
    return slots | {("word", place): span for place, span in enumerate(words)}


def labels_for(names: Sequence[str]) -> list[Label]:
    """The folder in `en/hr.json` and `de/hr.json`; the name in `hr/en.json` and `hr/de.json`."""
    paths = [_SUFFIX.sub("", name).replace(".lproj/", "/") for name in names]
    said: dict[_Slot, list[str]] = {}
    for path in paths:
        for slot, (start, end) in _slots(path).items():
            if recognize(path[start:end]):
                said.setdefault(slot, []).append(path[start:end])
    varying = [slot for slot, labels in said.items() if len(set(labels)) > 1]
    varying.sort(key=lambda slot: -len(said[slot]))
    # What all the files have in common tells none from another.
    rare = [slot for slot in said if slot not in varying and len(said[slot]) < max(2, len(paths))]
    folder = varying[0] if varying and varying[0][0] in ("parent", "folder") else None
    return [_label(path, varying + rare, folder) for path in paths]


def _label(path: str, ranked: list[_Slot], folder: _Slot | None) -> Label:
    """Where folders name the languages, an unknown one is its folder too."""
    own = _slots(path)
    named = (own[slot] for slot in ranked if slot in own and recognize(path[slice(*own[slot])]))
    start, end = own[folder] if folder and folder in own else next(named, own["name", 0])
    language, parts = path[start:end], f"{path[:start]}*{path[end:]}".split("/")
    rest = "/".join("*" if part == language else part for part in parts)
    return Label(without_filler(language) if recognize(language) else language, rest)
