import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("How does a document fit a token budget?", anchor=False)
place("chunks")
