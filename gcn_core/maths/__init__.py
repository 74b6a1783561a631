"""What a GCN computes, written in NumPy and SciPy. Start reading with `operators`, then `trace`.

In the shapes that the docstrings give, n is the number of nodes and f the number of features a node.
"""
