"""Figures, as plain Plotly dictionaries: quick to build, and the same for the screen and for a file."""
