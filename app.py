"""The app's entry point. Start it with ``streamlit run app.py``."""

import streamlit as st
from starlette.middleware import Middleware

from gcn_ui.access import AccessMiddleware
from gcn_ui.server import lifespan, routes, run_script
from gcn_ui.static_files import PreloadMiddleware

middleware = [Middleware(AccessMiddleware), Middleware(PreloadMiddleware)]
app = st.App(run_script, routes=routes(), middleware=middleware, lifespan=lifespan)
