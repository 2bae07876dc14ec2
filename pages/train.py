import streamlit as st

from tokviz.ui.components import place

st.title("How does a tokenizer learn its vocabulary?", anchor=False)
place("train")
