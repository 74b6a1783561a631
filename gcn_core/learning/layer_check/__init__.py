"""Holds a user's layer against σ(ÂXW) on small graphs, and names its mistakes. Start with ``checker.py``."""
