import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("What does the same message cost in other languages?", anchor=False)
place("languages")
