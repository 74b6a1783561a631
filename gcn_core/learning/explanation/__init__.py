"""Why a model predicts what it does for one node. ``effects.py`` has the definitions."""
