import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("How does a model split your text?", anchor=False)
place("explore")
