"""Start with: streamlit run app.py"""

import streamlit as st

from gcn_ui.server import lifespan, routes, run_script

app = st.App(run_script, routes=routes(), lifespan=lifespan)
