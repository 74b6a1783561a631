"""The Message passing page, which shows one layer from one node's point of view."""
