"""A page as one Streamlit component, for its script in pages/ to place."""

import json
from functools import cache

import streamlit as st

from tokviz._paths import read_asset
from tokviz.features import pages
from tokviz.hosts.streamlit.server import base_path
from tokviz.hosts.web.page_parts import page_parts
from tokviz.hosts.web.routes import PREFIX


@cache
def _encoded_config(name: str, base: str) -> bytes:
    # Streamlit passes bytes on as they are, but searches and serialises a dict at every opening.
    return json.dumps({**page_parts(name).config, "base": base}).encode()


def place(name: str) -> None:
    st.title(pages()[name].title, anchor=False)
    parts = page_parts(name)
    component = st.components.v2.component(
        f"tokviz_{name}",
        html=parts.html,
        css=parts.css,
        js=read_asset("shared/loader.js"),
        # There is no shadow root, since controls.css sets Streamlit's margins too.
        isolate_styles=False,
    )
    component(key=name, data=_encoded_config(name, base_path() + PREFIX))
