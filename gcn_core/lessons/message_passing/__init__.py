"""The Message passing page: one layer, from one node's point of view."""
