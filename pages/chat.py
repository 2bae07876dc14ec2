import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("What does the whole request cost?", anchor=False)
place("chat")
