import streamlit as st

from tokviz.ui.components import chat_counter

st.title("What does the whole request cost?", anchor=False)
chat_counter()
