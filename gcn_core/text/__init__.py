"""Numbers and names as text, and the way to a translation."""
