import streamlit as st

from tokviz.ui.components import place

st.title("How does a document fit a token budget?", anchor=False)
place("chunks")
