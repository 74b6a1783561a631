"""Fits a finished figure to a fixed size and a smallest type, by measuring where Plotly will put its text."""
