"""Neighbour sampling in the view of the receptive field: how fast neighbourhoods grow, and one sample."""
