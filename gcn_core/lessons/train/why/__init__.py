"""The view that explains one prediction, by the effects of edges and features or by attention."""
