import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("How does a model see a number?", anchor=False)
place("numbers")
