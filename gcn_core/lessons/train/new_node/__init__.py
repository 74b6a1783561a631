"""The part of the view "why" that adds a node to a trained graph, and classifies it."""
