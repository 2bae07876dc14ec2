import streamlit as st

from tokviz.ui.components import vocabulary_browser

st.title("What is in a vocabulary, and what should be?", anchor=False)
vocabulary_browser()
