"""The baseline of ``interface.py``: a toggle and one 34×34 heatmap."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

N = 34

loops = st.toggle("Self-loops", value=True)
matrix = np.random.default_rng(0).random((N, N))
if loops:
    matrix += np.eye(N)
st.plotly_chart(go.Figure(go.Heatmap(z=matrix.tolist())))
