"""The graph, its shape and its layout; editing it; and the graphs that are built in."""
