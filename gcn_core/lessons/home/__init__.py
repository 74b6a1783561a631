"""The idea before any formula: numbers that mix along the edges."""
