"""Questions whose answers are computed from the graph in hand."""
