import streamlit as st

from tokviz.ui.components import place

st.title("How do language models read?", anchor=False)
place("lessons")
