"""The entry point: navigation and routes. Start it with `tokviz` or `streamlit run app.py`."""

import threading

import streamlit as st

from tokviz._paths import ASSETS
from tokviz.features import pages
from tokviz.hosts.streamlit.server import server_options

# Streamlit gives each page that opens a thread, and a hundred of them would starve the one that
# answers keys. A page's script takes milliseconds, so they take turns.
_ONE_SCRIPT = threading.Lock()


def main() -> None:
    with _ONE_SCRIPT:
        _show_page()


def _show_page() -> None:
    st.set_page_config(page_icon=str(ASSETS / "shared/icon.svg"), layout="wide")
    st.logo(str(ASSETS / "shared/logo.svg"), size="large")
    # The list is flat while every page fits in the bar, since a group would hide in a menu.
    listed = [
        st.Page(f"pages/{each.script or name}.py", title=each.label, url_path=name, default=not n)
        for n, (name, each) in enumerate(pages().items())
    ]
    page = st.navigation(listed, position="top")
    st.set_page_config(page_title=f"{page.title} · tokviz")
    page.run()


# It is given a callable because, with a script, a deep link after a restart would skip this file.
app = st.App(main, **server_options())
