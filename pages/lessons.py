import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("How do language models read?", anchor=False)
place("lessons")
