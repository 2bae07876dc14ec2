"""Browser components, for pages to place."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import streamlit as st

from tokviz import _limits
from tokviz._paths import read_asset
from tokviz.analysis.glitch.categories import CATEGORIES
from tokviz.analysis.glitch.subject import BUILT_IN, source_of
from tokviz.analysis.languages.registry import WIDELY_SPOKEN, known
from tokviz.analysis.vocabulary.index import KINDS, SCRIPTS
from tokviz.analysis.vocabulary.parameters import KNOWN_SHAPES
from tokviz.analysis.vocabulary.trainers import ALGORITHMS
from tokviz.files.text import LEGACY_ENCODINGS
from tokviz.render.markup import TABLE_HEAD
from tokviz.render.savings import SAVINGS_HEAD
from tokviz.render.scoreboard import COLUMNS
from tokviz.render.templates import fill_template
from tokviz.tokenizers.catalogue import DEFAULT, entries, listed
from tokviz.tokenizers.models import makers, models
from tokviz.ui.desks.languages import language_row
from tokviz.ui.messages.languages import LanguagesSource
from tokviz.ui.routes import catalogue_rows, route_prefix

_SHARED_STYLES = ("tokens", "controls", "picker", "page")


def _place(name: str, styles: Sequence[str], data: Mapping[str, object], **values: object) -> None:
    """Mount assets/js/NAME.js on assets/html/NAME.html, styled by assets/css/NAME.css."""
    sheets = (*_SHARED_STYLES, *styles, name)
    component = st.components.v2.component(
        f"tokviz_{name}",
        html=fill_template(name, columns=COLUMNS, **values),
        css="\n".join(read_asset(f"css/{sheet}.css") for sheet in sheets),
        js=read_asset("js/loader.js"),
        # No shadow root: controls.css sets Streamlit's margins, and all else is scoped by `tv-`.
        isolate_styles=False,
    )
    shared = {
        "module": name,
        "base": route_prefix(),
        "defaultTokenizer": DEFAULT,
        "catalogue": catalogue_rows(check_files=False),
        "closedMakers": [*map(asdict, makers().values())],
        "plotly": version("plotly") if "panel" in styles else "",
        "limits": {
            "textBytes": _limits.MAX_TEXT_BYTES,
            "tokenizerBytes": _limits.MAX_TOKENIZER_BYTES,
            "linkChars": _limits.MAX_LINK_CHARS,
            "compared": _limits.MAX_COMPARED,
            "corpusBytes": _limits.MAX_ANIMATED_BYTES,
            "translationBytes": _limits.MAX_TRANSLATION_BYTES,
            "domainBytes": _limits.MAX_DOMAIN_BYTES,
            "typedBytes": _limits.MAX_TYPED_BYTES,
            "versionBytes": _limits.MAX_VERSION_BYTES,
        },
        "opening": _table("examples")["opening"],
        "stockTexts": _stock_texts(),
        "encodings": LEGACY_ENCODINGS,
    }
    component(key=name, data={**shared, **data})


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(read_asset(f"{name}.toml"))


def _stock_texts() -> list[str]:
    explore, compare = _table("examples"), _table("comparisons")
    offers = (
        *explore["example"],
        *explore["scan"],
        *compare["example"],
        *compare["preset"],
        *_table("corpora")["corpus"],
        *_table("requests")["request"],
        *_table("documents")["document"],
    )
    trials = [corpus["trial"] for corpus in _table("corpora")["corpus"]]
    return [
        "",
        explore["opening"],
        *trials,
        *compare["versions"].values(),
        *(o["text"] for o in offers),
    ]


def explorer() -> None:
    data = {"examples": _table("examples")["example"], "tableHeadHtml": TABLE_HEAD}
    _place("explore", ["steps", "why"], data)


def comparer() -> None:
    offers = _table("comparisons")
    data = {
        "defaultRows": offers["rows"],
        "presets": offers["preset"],
        "examples": offers["example"],
        "versions": offers["versions"],
        "columns": list(COLUMNS),
        "savingsHeadHtml": SAVINGS_HEAD,
    }
    _place("compare", ["comparison"], data)


def trainer() -> None:
    _place("train", ["steps", "training-parts", "stage"], {"corpora": _table("corpora")["corpus"]})


def language_costs() -> None:
    defaults = LanguagesSource(text="", tokenizer=DEFAULT)
    data = {
        "languages": [*map(language_row, known().values())],
        "widelySpoken": WIDELY_SPOKEN,
        "models": [
            {
                "key": model.key,
                "title": model.title,
                "tokenizer": None if model.maker else entries()[model.tokenizers[0]].title,
            }
            for model in models().values()
        ],
        "defaults": defaults.model_dump(include={"before", "after", "money"}),
    }
    _place("languages", ["figures", "panel"], data)


def _models_with_weights() -> list[dict[str, object]]:
    def row(key: str) -> dict[str, object]:
        source, entry = source_of(key), entries()[key]
        is_built_in = key in BUILT_IN
        return {
            "key": key,
            "title": source.title,
            "family": "Built in" if is_built_in else "From the Hub, with the size shown first",
            "models": [source.repo],
            "aliases": [],
            "algorithm": entry.algorithm,
            "vocabSize": entry.vocab_size,
            "downloadBytes": 0 if is_built_in else None,
        }

    keys = dict.fromkeys([*BUILT_IN, *(entry.name for entry in listed() if entry.repo)])
    return [*map(row, keys)]


def glitch_finder() -> None:
    data = {
        "models": _models_with_weights(),
        "categories": CATEGORIES,
        "examples": _table("examples")["scan"],
    }
    _place("glitch", ["figures", "panel"], data)


def number_splitter() -> None:
    _place("numbers", ["figures", "panel"], {})


def chat_counter() -> None:
    offers = _table("requests")
    lenders = [e for e in listed() if e.chat not in (None, "openai")]
    data = {
        "examples": offers["request"],
        "sampleTemplate": offers["template"],
        "lenders": [[entry.name, entry.title] for entry in lenders],
    }
    _place("chat", ["figures", "panel"], {**data, "plotly": ""})


def chunker() -> None:
    _place("chunks", ["figures", "panel"], {"examples": _table("documents")["document"]})


def vocabulary_browser() -> None:
    data = {"models": _models_with_weights(), "shapes": [*map(asdict, KNOWN_SHAPES)]}
    _place(
        "vocabulary",
        ["figures", "panel"],
        data,
        kinds=KINDS,
        scripts=SCRIPTS[1:],
        algorithms=ALGORITHMS,
    )
