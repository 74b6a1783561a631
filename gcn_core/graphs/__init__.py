"""The graph type, its structure and layout, editing it, and the graphs that are built in.

In the shapes that the docstrings give, n is the number of nodes and f the number of features a node.
"""
