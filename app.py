"""The entry point: navigation and routes. Start it with `tokviz` or `streamlit run app.py`."""

import threading

import streamlit as st

from tokviz._paths import ASSETS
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
    # Inspect, learn, cost. Flat while every page fits in the bar: a group would hide in a menu.
    pages = [
        st.Page("pages/explore.py", title="Explore", default=True),
        st.Page("pages/compare.py", title="Compare"),
        # A script called numbers.py would hide the standard library's module.
        st.Page("pages/digits.py", title="Numbers", url_path="numbers"),
        st.Page("pages/glitch.py", title="Glitch tokens"),
        st.Page("pages/lessons.py", title="Lessons"),
        st.Page("pages/train.py", title="Train"),
        st.Page("pages/vocabulary.py", title="Vocabulary"),
        st.Page("pages/languages.py", title="Languages"),
        st.Page("pages/chat.py", title="Chat"),
        st.Page("pages/chunks.py", title="Chunks"),
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · tokviz")
    page.run()


# A callable, not a script: with a script, a deep link after a restart would skip this file.
app = st.App(main, **server_options())
