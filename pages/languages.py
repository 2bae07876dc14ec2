import streamlit as st

from tokviz.ui.components import language_costs

st.title("What does the same message cost in other languages?", anchor=False)
language_costs()
