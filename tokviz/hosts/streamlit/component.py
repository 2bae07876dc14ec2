"""A page as one Streamlit component, for its script in pages/ to place."""

import streamlit as st

from tokviz._paths import read_asset
from tokviz.features import pages
from tokviz.hosts.streamlit.server import base_path
from tokviz.hosts.web.page_parts import page_parts
from tokviz.hosts.web.routes import PREFIX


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
    component(key=name, data={**parts.config, "base": base_path() + PREFIX})
