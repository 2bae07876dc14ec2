"""The part of each file's path that names its language, decided for all the files together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tokviz.analysis.languages.naming import recognize, without_filler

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
    """In `en/hr.json` and `de/hr.json` it is the folder, and in `hr/en.json` and `hr/de.json` not."""
    paths = [_SUFFIX.sub("", name).replace(".lproj/", "/") for name in names]
    slots = [*map(_slots, paths)]
    found: dict[_Slot, list[str]] = {}
    for path, own in zip(paths, slots, strict=True):
        for slot, (start, end) in own.items():
            if recognize(path[start:end]):
                found.setdefault(slot, []).append(path[start:end])
    # What all the files have in common tells none from another.
    telling = [
        s for s, said in found.items() if len(set(said)) > 1 or len(said) < max(2, len(paths))
    ]
    telling.sort(key=lambda slot: (len(set(found[slot])) > 1, len(found[slot])), reverse=True)

    labels = []
    for path, own in zip(paths, slots, strict=True):
        spans = [own[slot] for slot in telling if slot in own]
        named = [(start, end) for start, end in spans if recognize(path[start:end])]
        # An unknown language has its label where the known ones stand, if that is a whole part.
        is_folder = bool(telling) and telling[0] in own and telling[0][0] in ("parent", "folder")
        start, end = (
            spans[0]
            if is_folder and len(set(found[telling[0]])) > 1
            else next(iter(named), own["name", 0])
        )
        language, rest = path[start:end], f"{path[:start]}*{path[end:]}"
        rest = "/".join("*" if part == language else part for part in rest.split("/"))
        labels.append(Label(without_filler(language) if recognize(language) else language, rest))
    return labels
