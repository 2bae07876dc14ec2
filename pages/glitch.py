import streamlit as st

from tokviz.ui.components import glitch_finder

st.title("Which tokens has a model hardly learned?", anchor=False)
glitch_finder()
