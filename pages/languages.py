import streamlit as st

from tokviz.ui.components import place

st.title("What does the same message cost in other languages?", anchor=False)
place("languages")
