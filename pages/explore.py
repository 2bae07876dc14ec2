import streamlit as st

from tokviz.ui.components import place

st.title("How does a model split your text?", anchor=False)
place("explore")
