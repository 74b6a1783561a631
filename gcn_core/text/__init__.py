"""Text handling: formatting numbers and names, reading typed numbers, escaping, and translation."""
