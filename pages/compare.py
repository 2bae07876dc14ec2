import streamlit as st

from tokviz.ui.components import place

st.title("How do tokenizers, or two drafts, differ?", anchor=False)
place("compare")
