"""What a GCN computes, in NumPy and SciPy. Start with `operators`, then `trace`."""
