import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("What is in a vocabulary, and what should be?", anchor=False)
place("vocabulary")
