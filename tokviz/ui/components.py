"""Browser components, for pages to place."""

import tomllib
from collections.abc import Mapping

import streamlit as st

from tokviz._limits import MAX_LINK_CHARS, MAX_TEXT_BYTES, MAX_TOKENIZER_BYTES
from tokviz._paths import read_asset
from tokviz.files.text import LEGACY_ENCODINGS
from tokviz.render.markup import TABLE_HEAD
from tokviz.tokenizers.catalogue import DEFAULT
from tokviz.ui.routes import catalogue_rows, route_prefix

_SHARED_STYLES = ("tokens", "controls", "picker")


def _place(name: str, data: Mapping[str, object]) -> None:
    """Mount assets/js/NAME.js on assets/html/NAME.html, styled by assets/css/NAME.css."""
    component = st.components.v2.component(
        f"tokviz_{name}",
        html=read_asset(f"html/{name}.html"),
        css="\n".join(read_asset(f"css/{sheet}.css") for sheet in (*_SHARED_STYLES, name)),
        js=read_asset("js/loader.js"),
        # No shadow root: controls.css sets Streamlit's margins, and all else is scoped by `tv-`.
        isolate_styles=False,
    )
    shared = {
        "module": name,
        "base": route_prefix(),
        "defaultTokenizer": DEFAULT,
        "catalogue": catalogue_rows(check_files=False),
        "limits": {
            "textBytes": MAX_TEXT_BYTES,
            "tokenizerBytes": MAX_TOKENIZER_BYTES,
            "linkChars": MAX_LINK_CHARS,
        },
    }
    component(key=name, data={**shared, **data})


def explorer() -> None:
    examples = tomllib.loads(read_asset("examples.toml"))
    _place(
        "explore",
        {
            "opening": examples["opening"],
            "examples": examples["example"],
            "encodings": LEGACY_ENCODINGS,
            "tableHeadHtml": TABLE_HEAD,
        },
    )
