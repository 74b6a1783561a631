"""Figures as plain Plotly dictionaries, which are quick to build and serve both the screen and files."""
