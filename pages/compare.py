import streamlit as st

from tokviz.hosts.streamlit.component import place

st.title("How do tokenizers, or two drafts, differ?", anchor=False)
place("compare")
