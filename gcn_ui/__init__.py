"""Streamlit glue: the shell, the state, shared controls and the components."""
