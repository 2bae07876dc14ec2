import streamlit as st

from tokviz.ui.components import place

st.title("How does a model see a number?", anchor=False)
place("numbers")
