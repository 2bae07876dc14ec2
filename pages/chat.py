import streamlit as st

from tokviz.ui.components import place

st.title("What does the whole request cost?", anchor=False)
place("chat")
