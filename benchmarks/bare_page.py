"""The baseline of ``interface.py``: a toggle and one 34×34 heatmap."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

loops = st.toggle("Self-loops", True)
st.plotly_chart(
    go.Figure(go.Heatmap(z=(np.random.default_rng(0).random((34, 34)) + loops * np.eye(34)).tolist()))
)
