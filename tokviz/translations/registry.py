"""Reads the 204 languages of FLORES-200, with the facts that `make figures` took from CLDR."""

import csv
from dataclasses import dataclass
from functools import cache

from tokviz._paths import read_asset
from tokviz.errors import InputError, brief

ENGLISH = "eng_Latn"
WIDELY_SPOKEN = (
    *(ENGLISH, "zho_Hans", "hin_Deva", "spa_Latn", "arb_Arab", "fra_Latn", "urd_Arab", "ben_Beng"),
    *("por_Latn", "rus_Cyrl", "ind_Latn", "swh_Latn", "deu_Latn", "jpn_Jpan", "tel_Telu"),
)


@dataclass(frozen=True)
class Language:
    code: str
    """This is the FLORES code, or else the label that the user gave."""
    name: str
    tag: str = ""
    """This is the BCP 47 tag, with the script."""
    autonym: str = ""
    alias: str = ""
    script: str = ""
    regions: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    speakers: int | None = None
    has_spaces: bool = True


@cache
def known() -> dict[str, Language]:
    return {
        row["code"]: Language(
            **{
                field: row[field] for field in ("code", "name", "tag", "autonym", "alias", "script")
            },
            regions=tuple(filter(None, row["regions"].split("; "))),
            countries=tuple(filter(None, row["countries"].split("; "))),
            speakers=int(row["speakers"]) if row["speakers"] else None,
            has_spaces=row["has_spaces"] == "true",
        )
        for row in csv.DictReader(read_asset("shared/languages.csv").splitlines())
    }


def known_language(code: str) -> str:
    if code not in known():
        raise InputError(f"“{brief(code, 30)}” is not a FLORES-200 code, such as hin_Deva")
    return code
