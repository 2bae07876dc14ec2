"""Takes a column's heading or a file's path, and returns the language that it names."""

import re
import unicodedata
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tokviz.translations.registry import Language, known

_LONGEST_HEADING = 60
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8}){0,3}", re.ASCII)
_FILLER = re.compile(
    r"(?<![^\W_])(text|translations?|translated|source|target|original|strings?|messages?|value"
    r"|sentences?|version|copy|language|lang|locale|values)(?![^\W_])",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]]|\s[-–/]\s(.*))")
# CLDR keeps these tags apart from the variety that FLORES has.
_SAME_AS = {"no": "nb", "tl": "fil", "cmn": "zh"}
# Teams write these for languages, though they are countries' codes or Windows's old ones.
_BY_CUSTOM = {
    **{"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "kr": "ko", "ua": "uk"},
    **{"vn": "vi", "tw": "zh-hant", "zh-cht": "zh-hant", "zh-chs": "zh"},
}
_SUFFIX = re.compile(r"\.(txt|md|jsonl?|arb|pot?|csv|tsv|xlsx?|dev|devtest)$", re.IGNORECASE)
_WORD = re.compile(r"[^-_. ]+")
# This matches the locale that ends `app_zh_Hant_TW` or `messages.pt-BR`, or else the last word.
_TAIL = re.compile(r"[^-_. ]+(?:[-_][A-Z][a-z]{3})?(?:[-_]r?(?:[A-Z]{2}|\d{3}))?$")

_Slot = tuple[str, int]
_Span = tuple[int, int]


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().strip(" *:.'\"").split())


@cache
def _own_names() -> dict[str, Language]:
    # Where two languages share an autonym, the more spoken comes later and so keeps it.
    fields = ("alias", "autonym", "name", "code")
    ordered = sorted(known().values(), key=lambda language: language.speakers or 0)
    names = {folded(getattr(each, field)): each for field in fields for each in ordered}
    names |= {code.lower().replace("_", "-"): each for code, each in known().items()}
    return {name: language for name, language in names.items() if name}


@lru_cache(maxsize=4096)
def recognize(heading: str) -> Language | None:
    """`Hindi`, `हिन्दी`, `hi`, `hi-IN`, `hin_Deva`, `Hindi (India)` and `text_hi` give Hindi."""
    name = folded(heading)
    if not name or len(name) > _LONGEST_HEADING or not name.isprintable():
        return None
    if found := _own_names().get(name) or _by_tag(_BY_CUSTOM.get(name, name)):
        return found
    if parts := _BRACKETED.fullmatch(name):
        outer, inner = parts[1], parts[2] or parts[3] or ""
        if (base := recognize(outer)) is None:
            return None if _FILLER.sub("", outer).strip() else recognize(inner)
        return _narrowed(base, inner)
    if (bare := without_filler(name)) != name:
        return None if bare in ("id", "no") else recognize(bare)
    return _by_cldr_name(name)


def _narrowed(base: Language, qualifier: str) -> Language:
    """Picks a language's variety by a script or a country, as in "Chinese (Taiwan)"."""
    named = recognize(qualifier)
    language = base.tag.partition("-")[0]
    if named and named.tag.partition("-")[0] == language:
        return named
    subtag = _cldr_code("script", qualifier, "en") or _cldr_code("territory", qualifier, "en")
    return (_by_tag(f"{language}-{subtag}".lower()) if subtag else None) or base


def _by_tag(text: str) -> Language | None:
    from langcodes import Language as Tag
    from langcodes import tag_is_valid

    text = re.sub(r"-r([a-z]{2})$", r"-\1", text)  # Android writes pt-BR as pt-rBR.
    if not _TAG.fullmatch(text) or not tag_is_valid(text):
        return None
    tag = Tag.get(text)
    spoken = tag.language or ""
    spoken = _SAME_AS.get(spoken, spoken)
    alike = [e for e in known().values() if spoken in (e.tag.partition("-")[0], e.code[:3])]
    script = tag.script or tag.maximize().script
    # If no script was asked for, CLDR's guess at one must not rule out every candidate.
    fitting = [each for each in alike if script in (each.code[4:], each.tag.split("-")[1])]
    fitting = fitting or ([] if tag.script else alike)
    if fitting:
        country = [tag.territory] if tag.territory else []
        return max(fitting, key=lambda e: (e.tag.split("-")[2:] == country, e.tag.count("-") == 1))
    # Most words of three letters are some language's code, so a language that FLORES lacks is
    # accepted only by a code of two letters.
    return Language(tag.to_tag(), tag.display_name(), tag.to_tag()) if len(spoken) == 2 else None


def _by_cldr_name(name: str) -> Language | None:
    """Accepts only FLORES's languages, since CLDR names thousands, "Label" among them."""
    code = _cldr_code("language", name, "en") or _cldr_code("language", name, "und")
    found = _by_tag(code.lower()) if code and (len(name) > 3 or not name.isascii()) else None
    return found if found and found.code in known() else None


def _cldr_code(kind: str, name: str, named_in: str) -> str | None:
    """Matches a whole name. The library's own look-up accepts any text that begins with one."""
    from language_data.names import get_trie_value, normalize_name

    trie, key = _trie(f"trie/{named_in}/name_to_{kind}.marisa"), normalize_name(name)
    return str(get_trie_value(trie, key)) if key in trie else None


@cache
def _trie(path: str) -> Container[str]:
    from language_data.names import load_trie
    from language_data.util import data_filename

    trie: Container[str] = load_trie(data_filename(path))
    return trie


def without_filler(label: str) -> str:
    """Reduces `messages.de` or `values-de` to `de`."""
    return _FILLER.sub("", label).strip(" _-.")


def is_regional(label: str) -> bool:
    """`pt-BR` and `Portuguese (Brazil)` are regional; `pt`, `Portuguese` and `por_Latn` are not."""
    label = without_filler(label)
    return folded(label) not in _own_names() and bool(re.search(r"\w[-_ ]+\(?\w", label))


class Label(NamedTuple):
    language: str
    rest: str
    """This is the path without its language, so files that translate each other share it."""


def _slots(path: str) -> dict[_Slot, _Span]:
    """Lists the parts of a path that may name a language, likeliest first."""
    *folders, name = [found.span() for found in re.finditer("[^/]+", path)] or [(0, 0)]
    slots: dict[_Slot, _Span] = {("name", 0): name}
    slots |= {("parent", depth): span for depth, span in enumerate(reversed(folders))}
    slots |= {("folder", depth): span for depth, span in enumerate(folders)}
    if tail := _TAIL.search(path, name[0]):
        slots["tail", 0] = tail.span()
    words = [found.span() for found in _WORD.finditer(path, name[0])]
    return slots | {("word", place): span for place, span in enumerate(words)}


def labels_for(names: Sequence[str]) -> list[Label]:
    """Finds the part of each path that names its language, by comparing all the paths.

    It is the folder in `en/hr.json` and `de/hr.json`, and the name in `hr/en.json` and
    `hr/de.json`.
    """
    paths = [_SUFFIX.sub("", name).replace(".lproj/", "/") for name in names]
    said: dict[_Slot, list[str]] = {}
    for path in paths:
        for slot, (start, end) in _slots(path).items():
            if recognize(path[start:end]):
                said.setdefault(slot, []).append(path[start:end])
    varying = [slot for slot, labels in said.items() if len(set(labels)) > 1]
    varying.sort(key=lambda slot: -len(said[slot]))
    # A part that all the paths share cannot tell their languages apart.
    rare = [slot for slot in said if slot not in varying and len(said[slot]) < max(2, len(paths))]
    folder = varying[0] if varying and varying[0][0] in ("parent", "folder") else None
    return [_label(path, varying + rare, folder) for path in paths]


def _label(path: str, ranked: list[_Slot], folder: _Slot | None) -> Label:
    """Where folders name the languages, a folder is the label even if it is not recognized."""
    own = _slots(path)
    named = (own[slot] for slot in ranked if slot in own and recognize(path[slice(*own[slot])]))
    start, end = own[folder] if folder and folder in own else next(named, own["name", 0])
    language, parts = path[start:end], f"{path[:start]}*{path[end:]}".split("/")
    rest = "/".join("*" if part == language else part for part in parts)
    return Label(without_filler(language) if recognize(language) else language, rest)
