import streamlit as st

from tokviz.ui.components import place

st.title("What is in a vocabulary, and what should be?", anchor=False)
place("vocabulary")
