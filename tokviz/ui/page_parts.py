"""What each page is made of: its HTML, its styles, and the data that its module starts with."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from tokviz import _limits
from tokviz._paths import read_asset
from tokviz.files.text import ENCODING_TITLES
from tokviz.render.templates import fill_template
from tokviz.runtime.options import OPENING_TEXT
from tokviz.tokenizers.catalogue import DEFAULT, listed
from tokviz.tokenizers.model_names import makers

_SHARED_STYLES = ("tokens", "controls", "picker", "layout")


class Parts(NamedTuple):
    html: str
    css: str
    data: dict[str, object]


def catalogue_rows(*, check_files: bool) -> list[dict[str, object]]:
    return [
        {
            "key": entry.name,
            "title": entry.title,
            "family": entry.family,
            "models": entry.models,
            "aliases": [*entry.openai_models(), entry.repo or ""],
            "algorithm": entry.algorithm,
            "vocabSize": entry.vocab_size,
            "downloadBytes": entry.download_bytes() if check_files else None,
        }
        for entry in listed()
    ]


def _parts(name: str, styles: Sequence[str], data: Mapping[str, object], **values: object) -> Parts:
    """assets/js/NAME.js is mounted on assets/html/NAME.html, styled by assets/css/NAME.css."""
    sheets = (*_SHARED_STYLES, *styles, f"{name}/page", "presenter")
    shared = {
        "name": name,
        "defaultTokenizer": DEFAULT,
        "catalogue": catalogue_rows(check_files=False),
        "closedMakers": [*map(asdict, makers().values())],
        "plotly": version("plotly") if "panel" in styles else "",
        "limits": {
            "textBytes": _limits.MAX_TEXT_BYTES,
            "tokenizerBytes": _limits.MAX_TOKENIZER_BYTES,
            "linkChars": _limits.MAX_LINK_CHARS,
            "compared": _limits.MAX_COMPARED,
            "typedBytes": _limits.MAX_TYPED_BYTES,
        },
        "opening": OPENING_TEXT,
        "stockTexts": _stock_texts(),
        "encodings": ENCODING_TITLES,
    }
    css = "\n".join(
        read_asset(f"{sheet}.css" if "/" in sheet else f"shared/{sheet}.css") for sheet in sheets
    )
    return Parts(fill_template(f"{name}/page", **values), css, {**shared, **data})


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(read_asset(f"{name}.toml"))


def _stock_texts() -> list[str]:
    explore, compare = _table("explore/examples"), _table("compare/examples")
    offers = (
        *explore["example"],
        *compare["example"],
        *compare["preset"],
        *_table("chunks/examples")["document"],
    )
    return [
        "",
        OPENING_TEXT,
        *compare["versions"].values(),
        *(o["text"] for o in offers),
    ]


_PAGES: dict[str, Callable[[], Parts]] = {}


@cache
def page_parts(name: str) -> Parts:
    return _PAGES[name]()
