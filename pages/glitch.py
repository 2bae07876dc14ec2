import streamlit as st

from tokviz.ui.components import place

st.title("Which tokens has a model hardly learned?", anchor=False)
place("glitch")
