"""A view outside the app: as the output of a notebook's cell, and as a file that Python saves."""
