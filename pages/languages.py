from tokviz.hosts.streamlit.component import place

place("languages")
