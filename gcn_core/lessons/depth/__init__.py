"""The Depth page: over-smoothing."""
