"""The Graph page, where a graph is drawn, edited, loaded and saved."""
