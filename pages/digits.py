import streamlit as st

from tokviz.ui.components import number_splitter

st.title("How does a model see a number?", anchor=False)
number_splitter()
