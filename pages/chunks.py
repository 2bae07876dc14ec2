import streamlit as st

from tokviz.ui.components import chunker

st.title("How does a document fit a token budget?", anchor=False)
chunker()
