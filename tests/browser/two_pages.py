"""Explore beside another page, for testing navigation."""

import streamlit as st

from tokviz.ui.components import explorer
from tokviz.ui.server import server_options


def elsewhere():
    st.title("Another page")


def main():
    pages = [
        st.Page(explorer, title="Explore", default=True),
        st.Page(elsewhere, title="Elsewhere"),
    ]
    st.navigation(pages, position="top").run()


app = st.App(main, **server_options())
