import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("Which tokens has a model hardly learned?", anchor=False)
place("glitch")
