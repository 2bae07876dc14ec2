import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("How does a tokenizer learn its vocabulary?", anchor=False)
place("train")
