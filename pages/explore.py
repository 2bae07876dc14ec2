import streamlit as st

from tokviz.ui.components import explorer

st.title("How does a model split your text?", anchor=False)
explorer()
