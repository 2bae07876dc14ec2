"""From what people call a language, in a heading or a file's name, to the language."""

import re
import unicodedata
from collections.abc import Container
from functools import cache, lru_cache

from tokviz.files.translations.registry import Language, known

_LONGEST_HEADING = 60
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8}){0,3}", re.ASCII)
_FILLER = re.compile(
    r"(?<![^\W_])(text|translations?|translated|source|target|original|strings?|messages?|value"
    r"|sentences?|version|copy|language|lang|locale|values)(?![^\W_])",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]]|\s[-–/]\s(.*))")
# Tags that CLDR keeps apart from the variety which FLORES has.
_SAME_AS = {"no": "nb", "tl": "fil", "cmn": "zh"}
# What teams write for a language, though it is a country's code or Windows's old one.
_BY_CUSTOM = {
    **{"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "kr": "ko", "ua": "uk"},
    **{"vn": "vi", "tw": "zh-hant", "zh-cht": "zh-hant", "zh-chs": "zh"},
}


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().strip(" *:.'\"").split())


@cache
def _own_names() -> dict[str, Language]:
    # Of two languages with one autonym, the more spoken comes later, and so has it.
    fields = ("alias", "autonym", "name", "code")
    ordered = sorted(known().values(), key=lambda language: language.speakers or 0)
    names = {folded(getattr(each, field)): each for field in fields for each in ordered}
    names |= {code.lower().replace("_", "-"): each for code, each in known().items()}
    return {name: language for name, language in names.items() if name}


@lru_cache(maxsize=4096)
def recognize(heading: str) -> Language | None:
    """`Hindi`, `हिन्दी`, `hi`, `hi-IN`, `hin_Deva`, `Hindi (India)` and `text_hi` are one."""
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
    """By a script or a country, as in "Chinese (Taiwan)"."""
    named = recognize(qualifier)
    language = base.tag.partition("-")[0]
    if named and named.tag.partition("-")[0] == language:
        return named
    subtag = _cldr_code("script", qualifier, "en") or _cldr_code("territory", qualifier, "en")
    return (_by_tag(f"{language}-{subtag}".lower()) if subtag else None) or base


def _by_tag(text: str) -> Language | None:
    from langcodes import Language as Tag
    from langcodes import tag_is_valid

    text = re.sub(r"-r([a-z]{2})$", r"-\1", text)  # Android's pt-rBR.
    if not _TAG.fullmatch(text) or not tag_is_valid(text):
        return None
    tag = Tag.get(text)
    spoken = tag.language or ""
    spoken = _SAME_AS.get(spoken, spoken)
    kin = [e for e in known().values() if spoken in (e.tag.partition("-")[0], e.code[:3])]
    script = tag.script or tag.maximize().script
    # Where there is one candidate and no script was asked for, CLDR's guess at it does not matter.
    fitting = [each for each in kin if script in (each.code[4:], each.tag.split("-")[1])]
    fitting = fitting or ([] if tag.script else kin)
    if fitting:
        country = [tag.territory] if tag.territory else []
        return max(fitting, key=lambda e: (e.tag.split("-")[2:] == country, e.tag.count("-") == 1))
    # Most words of three letters are some language's code, so FLORES must have it, or it must
    # have a code of two.
    return Language(tag.to_tag(), tag.display_name(), tag.to_tag()) if len(spoken) == 2 else None


def _by_cldr_name(name: str) -> Language | None:
    """In any language. CLDR names thousands, "Label" among them, so FLORES must have it too."""
    code = _cldr_code("language", name, "en") or _cldr_code("language", name, "und")
    found = _by_tag(code.lower()) if code and (len(name) > 3 or not name.isascii()) else None
    return found if found and found.code in known() else None


def _cldr_code(kind: str, name: str, named_in: str) -> str | None:
    """The library's own look-up also accepts any text that merely begins with a name."""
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
    """`de`, of `messages.de` or `values-de`."""
    return _FILLER.sub("", label).strip(" _-.")


def is_regional(label: str) -> bool:
    """As `pt-BR` and `Portuguese (Brazil)` are, and `pt`, `Portuguese` and `por_Latn` are not."""
    label = without_filler(label)
    return folded(label) not in _own_names() and bool(re.search(r"\w[-_ ]+\(?\w", label))
