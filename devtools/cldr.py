"""Names, scripts, regions and speakers for FLORES's codes, from the CLDR data in language_data."""

from collections import Counter, defaultdict
from functools import cache
from xml.etree import ElementTree

from langcodes import Language as Tag
from language_data.util import data_filename

from tokviz.translations.registry import Language

# Where CLDR files a language under another tag than the one that its code leads to.
_TAGS = {
    "azb_Arab": "az-Arab",
    "kor_Hang": "ko-Kore",
    "pbt_Arab": "ps-Arab",
    "prs_Arab": "fa-Arab-AF",
    "quy_Latn": "qu-Latn",
    "twi_Latn": "tw-Latn",
}
# Where CLDR's name would not tell a variety from its neighbours.
_NAMES = {
    "arb": "Standard Arabic",
    "azb": "South Azerbaijani",
    "ben": "Bengali",
    "kmr": "Northern Kurdish",
    "luo": "Luo",
    "prs": "Dari",
    "quy": "Quechua (Ayacucho)",
}
# Names that people search by, and that CLDR does not lead with.
_ALIASES = {
    "arb_Arab": "Arabic",
    "ben_Beng": "Bangla",
    "ckb_Arab": "Sorani",
    "kmr_Latn": "Kurmanji",
    "mya_Mymr": "Myanmar",
    "nya_Latn": "Chichewa",
    "ory_Orya": "Oriya",
    "pes_Arab": "Farsi",
    "tgl_Latn": "Tagalog",
    "zho_Hans": "Mandarin",
}
# Where CLDR counts no speakers, and so places the language nowhere.
_HOMES = {
    "acm": "IQ",
    "acq": "YE",
    "ajp": "JO",
    "cjk": "AO",
    "dik": "SS",
    "kbp": "TG",
    "knc": "NG",
    "lus": "IN",
    "taq": "ML",
    "twi": "GH",
}
_WITHOUT_SPACES = {"Hans", "Hant", "Jpan", "Khmr", "Laoo", "Mymr", "Thai", "Tibt"}
_OFFICIAL = ("official", "de_facto_official")
# A country is a home of a language if it has this share of the speakers, or made it official.
_HOME_SHARE = 0.2
# CLDR counts Esperanto in San Marino alone.
_TOO_FEW = 1_000
# With this many speakers in a country, a search for that country finds the language.
_MANY = 5_000_000


@cache
def _supplement() -> ElementTree.Element:
    return ElementTree.parse(data_filename("supplementalData.xml")).getroot()


def _tag(code: str) -> Tag:
    return Tag.get(_TAGS[code]) if code in _TAGS else Tag.get(code).prefer_macrolanguage()


def _populations(tag: Tag) -> dict[str, dict[str, tuple[float, bool]]]:
    """For each script, the speakers in each country, and whether the language is official there."""
    found: defaultdict[str, dict[str, tuple[float, bool]]] = defaultdict(dict)
    for country in _supplement().iterfind("territoryInfo/territory"):
        for entry in country:
            spoken = Tag.get(entry.attrib["type"])
            if spoken.language == tag.language:
                share = float(entry.attrib["populationPercent"]) / 100
                found[spoken.maximize().script or ""][country.attrib["type"]] = (
                    share * float(country.attrib["population"]),
                    entry.get("officialStatus") in _OFFICIAL,
                )
    return found


def _regions(countries: list[str]) -> tuple[str, ...]:
    groups = _supplement().iterfind("territoryContainment/group")
    parents = {
        member: group.attrib["type"]
        for group in groups
        if "status" not in group.attrib and "grouping" not in group.attrib
        for member in group.attrib["contains"].split()
    }
    parts = {parents[country] for country in countries if country in parents} - {"QO"}
    regions = parts | {parents[part] for part in parts}
    return tuple(sorted(Tag.make(territory=region).territory_name() for region in regions))


def describe(codes: list[str]) -> list[Language]:
    scripts_of = Counter(code[:3] for code in codes)
    languages = []
    for code in codes:
        tag, script = _tag(code), code[4:]
        bare = Tag.make(language=tag.language)
        by_script = _populations(tag)
        own = by_script.get(tag.script or "", {})
        if tag.language == "fa":  # Dari is the Persian of Afghanistan.
            own = {c: each for c, each in own.items() if (c == "AF") == (tag.territory == "AF")}
        places = own or {c: each for some in by_script.values() for c, each in some.items()}
        everyone = sum(speakers for speakers, _ in places.values())
        homes = [c for c, (n, official) in places.items() if official or n > _HOME_SHARE * everyone]
        homes = [_HOMES[code[:3]]] if code[:3] in _HOMES else homes
        large = [country for country, (speakers, _) in places.items() if speakers > _MANY]
        script_name = {"Hans": "Simplified Han", "Hant": "Traditional Han"}.get(script)
        script_name = script_name or Tag.make(script=script).script_name()
        name = _NAMES.get(code[:3]) or bare.language_name()
        if scripts_of[code[:3]] > 1 and code != "arb_Arab":
            han = script_name.removesuffix(" Han")
            name += f" ({han})" if han != script_name else f" ({script_name} script)"
        autonym = bare.autonym()
        languages.append(
            Language(
                code,
                name,
                tag.to_tag(),
                autonym if autonym != bare.language_name() and own else "",
                _ALIASES.get(code, ""),
                script_name,
                _regions(homes),
                tuple(
                    sorted(
                        Tag.make(territory=country).territory_name() for country in {*homes, *large}
                    )
                ),
                round(everyone) if own and everyone > _TOO_FEW else None,
                has_spaces=script not in _WITHOUT_SPACES,
            )
        )
    return languages
