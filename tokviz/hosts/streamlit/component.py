"""A page's browser component, for its script to place."""

import streamlit as st

from tokviz._paths import read_asset
from tokviz.hosts.web.routes import route_prefix
from tokviz.ui.page_parts import page_parts


def place(name: str) -> None:
    parts = page_parts(name)
    component = st.components.v2.component(
        f"tokviz_{name}",
        html=parts.html,
        css=parts.css,
        js=read_asset("shared/loader.js"),
        # No shadow root: controls.css sets Streamlit's margins, and all else is scoped by `tv-`.
        isolate_styles=False,
    )
    component(key=name, data={**parts.data, "base": route_prefix()})
